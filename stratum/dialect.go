package stratum

import (
	"fmt"
	"slices"

	"github.com/lodeminer/lode/work"
)

// dialects has the client's side of each dialect. An algorithm's rules say which
// of them its pools speak.
var dialects = []dialect{
	{work.StratumV1, "", newV1},
	{work.DETIStratum, "", newDETI},
	{work.NiceHash, "stratum2", newNiceHash},
	{work.EthProxy, "stratum1", newEthProxy},
	{work.EIP1571, "stratum3", newEIP1571},
	{work.EthashStratum, "", newEthStratum},
	{work.Getwork, "http", newGetwork},
	{work.KawPowStratum, "", newKawPow},
	{work.ProgPoWProxy, "stratum1", newProgPoWProxy},
	{work.ErgoStratum, "", newErgo},
	{work.ConfluxStratum, "", newConflux},
	{work.QuantusStratum, "", newQuantus},
}

// A dialect is one wire format for jobs and shares.
type dialect struct {
	name   work.Dialect
	scheme string // the URL scheme that selects the dialect, if any
	start  func(*session) protocol
}

// A protocol is a dialect's state and logic for one session. It touches no socket.
type protocol interface {
	// startHandshake sends the first request. What follows from it must lead to the
	// session's finishHandshake and logIn.
	startHandshake()
	// methods returns the calls that give jobs, or set their difficulty and extranonce.
	methods() map[string]method
	// submitRequest returns the request that submits a share.
	submitRequest(share work.Share) request
}

// A method takes a call from the pool. If it fails, it has changed nothing.
type method func(params *fields) error

// Optional interfaces of a protocol.
type (
	// A hashrateReporter tells the pool its hashes per second.
	hashrateReporter interface{ hashrateRequest(rate uint64) request }
	// A replyFilter sees each reply before it is paired with a request, and may
	// take the reply for itself.
	replyFilter interface {
		filterReply(reply *message) (taken bool)
	}
	// A shareReplyReader reads the reply to a share by its dialect's rules.
	shareReplyReader interface {
		readShareReply(share work.Share, reply *message) Outcome
	}
)

// dialectsFor returns the dialects that a pool may speak, in the order to try them.
func dialectsFor(s scheme, rules work.Rules) ([]dialect, error) {
	names := rules.Dialects
	if s.dialect != "" {
		names = rules.AllDialects()
	}
	var found []dialect
	for _, name := range names {
		i := slices.IndexFunc(dialects, func(d dialect) bool { return d.name == name })
		if i >= 0 && (s.dialect == "" || s.dialect == dialects[i].scheme) {
			found = append(found, dialects[i])
		}
	}
	if len(found) == 0 && s.hint {
		return dialectsFor(scheme{name: s.name}, rules)
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s:// names a protocol that lode does not speak for this algorithm: "+
			"use the pool's stratum+tcp:// or stratum+ssl:// address", s.name)
	}
	return found, nil
}
