package stratum

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// maxValues bounds both the nesting of a message and the memory it decodes to.
const maxValues = 4096

// A request is a call to the pool.
type request struct {
	ID      int             `json:"id"`
	Version string          `json:"jsonrpc,omitempty"`
	Method  string          `json:"method"`
	Params  json.RawMessage `json:"params,omitempty"`
	Worker  string          `json:"worker,omitempty"`
}

// call returns a request that has params even if there are none, since some
// pools hang up otherwise.
func call(method string, params ...string) request { return callWith(method, quoted(params...)) }

// callWith is call for params that are not all strings. It joins the lists.
func callWith(method string, params ...[]json.RawMessage) request {
	return request{Method: method, Params: encode(append([]json.RawMessage{}, slices.Concat(params...)...))}
}

// members are the parts of a JSON object.
type members map[string]json.RawMessage

// callByName returns a JSON-RPC 2.0 request whose params are an object.
func callByName(method string, params members) request {
	return asVersion2(request{Method: method, Params: encode(params)})
}

func asVersion2(r request) request {
	r.Version = "2.0"
	return r
}

func quoted(texts ...string) (values []json.RawMessage) {
	for _, text := range texts {
		values = append(values, encode(text))
	}
	return values
}

// A response answers a call from the pool.
type response struct {
	ID     json.RawMessage `json:"id"`
	Result json.RawMessage `json:"result"`
	Error  json.RawMessage `json:"error"`
}

// encode returns a line of JSON with no more escapes than JSON needs: not every
// pool undoes the escapes of '<' and '&' in a login.
func encode[T request | response | string | []json.RawMessage | []float64 | map[string]string | members](value T) []byte {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // only a channel, a cycle or a NaN can fail
	return line.Bytes()
}

// A message is anything from the pool: a call or a reply.
type message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Result json.RawMessage `json:"result"`
	Error  json.RawMessage `json:"error"`
	Reject json.RawMessage `json:"reject-reason"`
	// Extranonce is NiceHash's addition to a Conflux job.
	Extranonce json.RawMessage `json:"xn"`

	size       int  // in bytes
	remarkOnly bool // the dialect counts its error as a success
}

// decodeFrame reads one message, or a JSON-RPC batch of them.
func decodeFrame(frame []byte) ([]*message, error) {
	count := func(mark string) int { return bytes.Count(frame, []byte(mark)) }
	if count(",")+count("[")+count("{") > maxValues {
		return nil, fmt.Errorf("it has more than %d values or levels", maxValues)
	}
	var batch []json.RawMessage
	if !isList(frame) || json.Unmarshal(frame, &batch) != nil || len(batch) == 0 {
		batch = []json.RawMessage{frame}
	}
	messages := make([]*message, len(batch))
	for i, text := range batch {
		var err error
		if messages[i], err = decode(text); err != nil {
			return nil, err
		}
	}
	return messages, nil
}

func decode(frame []byte) (*message, error) {
	m := &message{size: len(frame)}
	if !bytes.HasPrefix(frame, []byte("{")) || json.Unmarshal(frame, m) != nil {
		return nil, errors.New("it is not JSON-RPC")
	}
	return m, nil
}

func isNull(value json.RawMessage) bool { return len(value) == 0 || string(value) == "null" }

func isEmpty(value json.RawMessage) bool { return isNull(value) || string(value) == `""` }

func isList(value json.RawMessage) bool { return len(value) > 0 && value[0] == '[' }

// isNumber reports whether a value is a number with no quotes and no sign.
func isNumber(value json.RawMessage) bool {
	return len(value) > 0 && '0' <= value[0] && value[0] <= '9'
}

// wholeNumber reads 4, 4.0 and "4" alike.
func wholeNumber(value json.RawMessage) (int, bool) {
	n, err := strconv.ParseFloat(scalar(value), 64)
	if err != nil || n != math.Trunc(n) || math.Abs(n) > math.MaxInt32 {
		return 0, false
	}
	return int(n), true
}

// scalar returns a string's text, or any other value as it is written. Pools
// differ on which numbers they put in quotes.
func scalar(value json.RawMessage) string {
	var text string
	if !isNull(value) && json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}
