package stratum

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// failed reports whether a reply has an error. Beside a result, some pools
// write an error that holds only zero values to mean no error.
func (m *message) failed() bool {
	if isNull(m.Error) || string(m.Error) == "false" || m.remarkOnly {
		return false
	}
	parts := []json.RawMessage{m.Error}
	var object map[string]json.RawMessage
	if json.Unmarshal(m.Error, &object) == nil {
		parts = slices.Collect(maps.Values(object))
	} else if list := readFields(m.Error); list.err == nil {
		parts = list.rest
	}
	hasValue := func(part json.RawMessage) bool { return !isEmpty(part) && string(part) != "0" }
	return isNull(m.Result) || slices.ContainsFunc(parts, hasValue)
}

// status returns the text of {"status": …}, if the result is such an object.
func (m *message) status() string {
	var result struct{ Status json.RawMessage }
	if len(m.Result) == 0 || m.Result[0] != '{' || json.Unmarshal(m.Result, &result) != nil {
		return ""
	}
	return scalar(result.Status)
}

func isYes(word string) bool {
	return slices.Contains([]string{"true", "1", "ok", "accepted"}, strings.ToLower(word))
}

// succeeded reports whether a reply says yes, as it must for a good share.
func (m *message) succeeded() bool { return !m.failed() && isYes(cmp.Or(m.status(), scalar(m.Result))) }

// refused reports whether a reply says no. Some say neither: null, or a value,
// which may be the string "0".
func (m *message) refused() bool {
	if status := m.status(); m.failed() || status != "" && !isYes(status) {
		return true
	}
	return string(m.Result) == "0" || slices.Contains([]string{"false", "rejected", "error"}, strings.ToLower(scalar(m.Result)))
}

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

// refusal reads an error that is [code, text, …], {code, message} or either part
// alone. Without a text there, it takes reject-reason or the result's status.
func (m *message) refusal() refusal {
	var list [2]json.RawMessage
	var object struct{ Code, Message json.RawMessage }
	switch {
	case !m.failed() && !m.remarkOnly:
	case json.Unmarshal(m.Error, &list) == nil:
		object.Code, object.Message = list[0], list[1]
	case json.Unmarshal(m.Error, &object) != nil && string(m.Error) != "true":
		object.Code = m.Error
	}
	r := refusal{text: scalar(object.Message)}
	var numeric bool
	if r.code, numeric = wholeNumber(object.Code); !numeric {
		r.text = cmp.Or(r.text, scalar(object.Code))
	}
	r.text = cmp.Or(r.text, scalar(m.Reject))
	if status := m.status(); !isYes(status) {
		r.text = cmp.Or(r.text, status)
	}
	return r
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
	return r.code == 21 || r.mentions("stale", "expired", "job is too old", "job not found", "invalid job", "unknown job")
}

// unknownMethod is false where it is the login's address that is not supported.
func (r refusal) unknownMethod() bool {
	return r.code == -32601 || r.mentions("method") || r.mentions("not supported", "unsupported") && !r.mentions("address", "wallet")
}
