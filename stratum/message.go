package stratum

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// maxValues bounds both the nesting of a message and the memory it decodes to.
const maxValues = 4096

// A request is a call to the pool.
type request struct {
	ID      int    `json:"id"`
	Version string `json:"jsonrpc,omitempty"`
	Method  string `json:"method"`
	Params  any    `json:"params,omitzero"`
	Worker  string `json:"worker,omitempty"`
}

// call returns a request that has params even if there are none, since some
// pools hang up otherwise.
func call(method string, params ...string) request {
	return request{Method: method, Params: append([]string{}, params...)}
}

// A response answers a call from the pool.
type response struct {
	ID     json.RawMessage `json:"id"`
	Result json.RawMessage `json:"result"`
	Error  json.RawMessage `json:"error"`
}

// encode returns a line of JSON with no more escapes than JSON needs: not every
// pool undoes those of '<' and '&' in a login.
func encode[T request | response | string](value T) []byte {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // only a channel, a cycle or a NaN can fail
	return line.Bytes()
}

// A message is anything from the pool: a call if it has a method, whatever its
// id, and otherwise a reply.
type message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Result json.RawMessage `json:"result"`
	Error  json.RawMessage `json:"error"`
	Reject json.RawMessage `json:"reject-reason"`

	size int // in bytes
}

func decode(frame []byte) (*message, error) {
	count := func(mark string) int { return bytes.Count(frame, []byte(mark)) }
	if count(",")+count("[")+count("{") > maxValues {
		return nil, fmt.Errorf("it has more than %d values or levels", maxValues)
	}
	m := &message{size: len(frame)}
	if !bytes.HasPrefix(frame, []byte("{")) || json.Unmarshal(frame, m) != nil {
		return nil, errors.New("it is not JSON-RPC")
	}
	return m, nil
}

func isNull(value json.RawMessage) bool { return len(value) == 0 || string(value) == "null" }

// scalar returns a string's text, or any other value as it is written. Pools
// differ on which numbers they put in quotes.
func scalar(value json.RawMessage) string {
	var text string
	if !isNull(value) && json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

// failed reports whether a reply has an error.
func (m *message) failed() bool { return !isNull(m.Error) && string(m.Error) != "false" }

// succeeded reports whether a reply says true, as it does for a good share.
func (m *message) succeeded() bool { return !m.failed() && string(m.Result) == "true" }

// refused reports whether a reply says no. Some say neither this nor true.
func (m *message) refused() bool { return m.failed() || string(m.Result) == "false" }

// outcome reads the reply to a share.
func (m *message) outcome() Outcome {
	switch {
	case m.succeeded():
		return Accepted
	case m.refusal().stale():
		return Stale
	}
	return Rejected
}

// A refusal is a pool's reason for saying no. Either part may be missing.
type refusal struct {
	code int
	text string
}

// refusal reads [code, text, …], {code, message}, a bare text, or reject-reason.
func (m *message) refusal() refusal {
	var list [2]json.RawMessage
	var object struct{ Code, Message json.RawMessage }
	switch {
	case !m.failed():
	case json.Unmarshal(m.Error, &list) == nil:
		object.Code, object.Message = list[0], list[1]
	case json.Unmarshal(m.Error, &object) != nil:
		object.Message = m.Error
	}
	code, _ := strconv.Atoi(scalar(object.Code))
	return refusal{code, cmp.Or(scalar(object.Message), scalar(m.Reject))}
}

func (r refusal) String() string {
	if r.text == "" && r.code != 0 {
		return "error " + strconv.Itoa(r.code)
	}
	return r.text
}

func (r refusal) mentions(phrases ...string) bool {
	text := strings.ToLower(r.text)
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			return true
		}
	}
	return false
}

// stale goes by the text first, because pools disagree about the codes.
func (r refusal) stale() bool {
	if r.mentions("duplicate", "difficulty", "target") {
		return false
	}
	return r.code == 21 || r.mentions("stale", "expired", "job not found", "invalid job", "unknown job")
}

// lowDifficulty reports whether the pool says that a share missed its target.
func (r refusal) lowDifficulty() bool {
	return r.mentions("diff", "target", "high-hash") || r == refusal{code: 23}
}

// unrelatedToTarget reports whether a share was refused for a reason that an
// easier or a harder target would not change.
func (r refusal) unrelatedToTarget() bool {
	return !r.lowDifficulty() && (r.loggedOut() || r.mentions("duplicate", "time", "extranonce"))
}

// loggedOut reports whether the pool no longer knows the miner.
func (r refusal) loggedOut() bool {
	return r.mentions("unauthori", "not authori", "not subscribed")
}

func (r refusal) unknownMethod() bool {
	return r.code == -32601 || r.mentions("method", "not supported", "unsupported")
}
