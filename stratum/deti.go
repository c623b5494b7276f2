package stratum

import (
	"encoding/hex"

	"github.com/lodeminer/lode/work"
)

// detiStratum speaks lode's own dialect for DETI coins, on Stratum v1's framing:
//
//	→ mining.subscribe [agent]            ← [subscriptions, prefix]
//	→ mining.authorize [user, password]   ← true
//	← mining.set_difficulty [d]           0 < d ≤ 1
//	← mining.notify [job, tag, clean]
//	→ mining.submit [user, job, coin in hex]
type detiStratum struct {
	*session
	prefix string
}

func newDETI(s *session) protocol { return &detiStratum{session: s} }

func (d *detiStratum) methods() map[string]method {
	return map[string]method{"mining.notify": d.notify, "mining.set_difficulty": d.setDifficulty}
}

func (d *detiStratum) startHandshake() {
	d.sendRequest(call("mining.subscribe", d.options.Agent), func(reply *message) {
		result := readFields(reply.Result)
		result.next("subscription")
		d.prefix = result.orEmpty().text("prefix")
		_, err := work.NewCoin("", d.prefix)
		result.require(err == nil, "prefix", "not one for a coin")
		if result.err != nil || reply.refused() {
			d.failHandshake(reply, result.err)
			return
		}
		d.finishHandshake()
		d.authorize("", func(*message) {})
	})
}

func (d *detiStratum) notify(params *fields) error {
	id, tag, clean := params.jobID(), params.orEmpty().text("tag"), params.clean(false)
	if params.err != nil {
		return params.err
	}
	coin, err := work.NewCoin(tag, d.prefix)
	if err == nil {
		d.issue(id, work.Job{Space: coin, Clean: clean})
	}
	return err
}

func (d *detiStratum) submitRequest(share work.Share) request {
	return callWith("mining.submit", quoted(d.pool.Login()), d.jobIDParam(share), quoted(hex.EncodeToString(share.Proof)))
}
