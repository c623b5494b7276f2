package node

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lodeminer/lode/internal/source/failover"
	"github.com/lodeminer/lode/internal/status"
)

var cures = map[status.Code]string{
	status.PoolDown:            "Check that the node is running with its RPC server on, and that the URL has its RPC port.",
	status.PoolSilent:          "Check the network, and the node's load and log.",
	status.PoolWrongAlgorithm:  "Name the coin's algorithm with -a.",
	status.NodeLoginRefused:    "Give its rpcuser and rpcpassword with -u and -p, or its .cookie file with --rpc-cookie.",
	status.NodeNotReady:        "Wait, and lode will mine again by itself; if this lasts, see the node's log.",
	status.NodeAddressRefused:  "Give --coinbase-addr an address from this node's own wallet.",
	status.NodeTemplateRefused: "Check that -a is the coin's algorithm; if the coin has rules of its own, mine it at a pool.",
	status.NodeBlockUnsent:     "Bring the node back, or add another and reload, and lode will send it; or submit the saved block by hand.",
	status.NodeBlockRefused:    "See the node's log, and check -a and the node's clock.",
	status.NodeFolderFailed:    "Make room on its disk, or name a folder that lode may write as \"block-dir\" in the config file, and reload.",
}

// failure returns an error that failover reports as a problem with a code.
func failure(code status.Code, format string, args ...any) error {
	return &failover.ConnectionError{Err: fmt.Errorf(format, args...), Code: code, Cure: cures[code]}
}

func hasCode(err error, code status.Code) bool {
	known, ok := errors.AsType[*failover.ConnectionError](err)
	return ok && known.Code == code
}

// An rpcError is a node's refusal of a call. Unlike the other errors, it is
// what the same call would get again.
type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	method  string
}

func (e *rpcError) Error() string {
	return fmt.Sprintf("the node answers %s with error %d, %q", e.method, e.Code, e.Message)
}

const (
	invalidParameter = -8
	unknownMethod    = -32601
)

// isRefusal reports whether err is an [rpcError] with one of some codes, or
// with any if none is given.
func isRefusal(err error, codes ...int) bool {
	refusal, ok := errors.AsType[*rpcError](err)
	return ok && (len(codes) == 0 || slices.Contains(codes, refusal.Code))
}

// passingStates are the codes of the errors that end by themselves.
var passingStates = map[int]string{
	-9:  "has no peers",
	-10: "is still syncing",
	-28: "is starting",
}
