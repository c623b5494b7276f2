package localpool

import (
	"encoding/hex"
	"encoding/json"
	"strings"
)

// A request is a message from a miner. A message with no method is a reply.
type request struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params params          `json:"params"`
	Worker string          `json:"worker"` // eth-proxy puts the rig's name here
}

// params are the arguments of a request as text: a string's content, or the
// JSON of anything else. No call that the pool answers needs more.
type params []string

// UnmarshalJSON implements [json.Unmarshaler]. An object counts as a list of
// one, and any other single value as an empty list.
func (p *params) UnmarshalJSON(data []byte) error {
	var list []json.RawMessage
	if data[0] == '{' {
		*p = params{string(data)}
	}
	if data[0] != '[' {
		return nil
	}
	if err := json.Unmarshal(data, &list); err != nil {
		return err
	}
	*p = make(params, len(list))
	for i, raw := range list {
		if json.Unmarshal(raw, &(*p)[i]) != nil {
			(*p)[i] = string(raw)
		}
	}
	return nil
}

// at returns an argument, or "" if there are too few.
func (p params) at(i int) string {
	if i < len(p) {
		return p[i]
	}
	return ""
}

// fromHex decodes exactly size bytes that are written after a prefix.
func fromHex(text, prefix string, size int) ([]byte, bool) {
	digits, hasPrefix := strings.CutPrefix(text, prefix)
	data, err := hex.DecodeString(digits)
	return data, hasPrefix && err == nil && len(data) == size
}

// A value is anything that JSON can hold.
type value any

type (
	list    []value
	message map[string]value
)

func notification(method string, params ...value) message {
	return message{"id": nil, "method": method, "params": params}
}

// rpcReply answers as JSON-RPC 2.0 does.
func rpcReply(r request, result value, refused *refusal) message {
	if refused != nil {
		return message{"id": r.ID, "jsonrpc": "2.0", "error": refused}
	}
	return message{"id": r.ID, "jsonrpc": "2.0", "result": result}
}

// A refusal is the pool's reason for saying no, with Stratum v1's code for it.
type refusal struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

var (
	errStale         = &refusal{21, "Stale share: job not found"}
	errDuplicate     = &refusal{22, "Duplicate share"}
	errLowDifficulty = &refusal{23, "Low difficulty share"}
	errUnauthorized  = &refusal{24, "Unauthorized worker"}
	errNotSubscribed = &refusal{25, "Not subscribed"}
	errUnknownMethod = otherError("Unknown method")
	errWrongHeader   = otherError("Invalid share: the header hash is not its job's")
	errWrongPrefix   = otherError("Invalid share: the nonce does not start with the extranonce")
)

// otherError is a refusal with the code for "other or unknown".
func otherError(reason string) *refusal { return &refusal{20, reason} }
