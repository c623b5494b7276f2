package stratum

import (
	"bytes"
	"encoding/json"

	"github.com/lodeminer/lode/work"
)

// niceHash speaks EthereumStratum/1.0.0:
//
//	→ mining.subscribe [agent, protocol]   ← [subscription, extranonce]
//	→ mining.authorize [user, password]    ← true
//	← mining.set_difficulty [d]
//	← mining.notify [job, seed, header, clean]
//	→ mining.submit [user, job, the nonce after the extranonce]
type niceHash struct{ ethashBase }

func newNiceHash(s *session) protocol { return &niceHash{newEthashBase(s)} }

func (n *niceHash) methods() map[string]method {
	return map[string]method{
		"mining.notify":         n.notify,
		"mining.set_difficulty": n.setDifficulty,
		"mining.set_target":     n.setTarget,
		"mining.set_extranonce": n.setExtranonce,
	}
}

func (n *niceHash) startHandshake() {
	n.sendRequest(call("mining.subscribe", n.options.Agent, string(work.NiceHash)), n.subscribed)
}

func (n *niceHash) subscribed(reply *message) {
	result := readFields(reply.Result)
	subscription := result.next("subscription")
	// Only a pool that names the dialect may leave the extranonce out.
	if !result.more() && bytes.Contains(subscription, []byte("EthereumStratum")) {
		result.from(json.RawMessage(`""`))
	}
	if err := n.setExtranonce(result.orEmpty()); err != nil || reply.refused() {
		n.failHandshake(reply, err)
		return
	}
	n.finishHandshake()
	n.authorize("", n.subscribeToExtranonce)
}

func (n *niceHash) notify(params *fields) error {
	id, seed, header := params.jobID(), params.hash("seed"), params.hash("header")
	clean, _ := params.cleanFlag()
	return n.issueBySeed(params, headerJob{id: id, header: header, target: n.next, clean: clean}, seed)
}

func (n *niceHash) submitRequest(share work.Share) request {
	return callWith("mining.submit", quoted(n.pool.Login()), n.jobIDParam(share), quoted(nonceSuffix(share)))
}
