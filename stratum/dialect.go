package stratum

import (
	"fmt"

	"github.com/lodeminer/lode/work"
)

// dialects lists them all, in the order of detection. Those whose handshake
// has a distinctive answer come before those that accept any answer.
var dialects = []dialect{
	{"Stratum v1", work.Blocks, "", always, newV1},
	{"DETI Stratum", work.Coins, "", always, newDETI},
	{"EthereumStratum/1.0.0", work.Seals, "stratum2", always, newNiceHash},
	{"eth-proxy", work.Seals, "stratum1", always, newEthProxy},
	{"EthereumStratum/2.0.0", work.Seals, "stratum3", always, newEIP1571},
	{"Ethash Stratum", work.Seals, "", always, newEthStratum},
	{"getwork", work.Seals, "http", never, newGetwork},
	{"KawPow Stratum", work.ProgramSeals, "", always, newKawPow},
	{"ProgPoW eth-proxy", work.ProgramSeals, "stratum1", func(r work.Rules) bool { return r.EthProxy }, newProgramProxy},
}

// A dialect is one wire format for jobs and shares.
type dialect struct {
	name     string
	family   work.Family
	scheme   string                // the URL scheme that selects it, if any
	detected func(work.Rules) bool // whether it is tried when the scheme selects none
	start    func(*session) protocol
}

func always(work.Rules) bool { return true }
func never(work.Rules) bool  { return false }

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
	// keep it from that.
	replyFilter interface {
		filterReply(reply *message) (taken bool)
	}
	// A shareReplyReader has its own rules for the reply to a share.
	shareReplyReader interface {
		readShareReply(share work.Share, reply *message) Outcome
	}
)

// dialectsFor returns those that a pool may speak.
func dialectsFor(s scheme, rules work.Rules) ([]dialect, error) {
	var found []dialect
	for _, d := range dialects {
		if d.family == rules.Family && (d.scheme == s.dialect || s.dialect == "" && d.detected(rules)) {
			found = append(found, d)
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
