package stratum

import "github.com/lodeminer/lode/work"

// ethStratum speaks the Ethash dialect that ethminer simply calls stratum:
//
//	→ mining.subscribe []                 ← anything but an error
//	→ mining.authorize [user, password]   ← true
//	← mining.notify [job, header, seed, target, clean]
//	→ mining.submit [user, job, nonce, header, mix]
type ethStratum struct{ ethashBase }

func newEthStratum(s *session) protocol { return &ethStratum{ethashBase{session: s}} }

func (e *ethStratum) methods() map[string]method { return map[string]method{"mining.notify": e.notify} }

func (e *ethStratum) startHandshake() {
	subscribe := e.rpc("mining.subscribe")
	e.sendRequest(subscribe, func(reply *message) {
		if reply.failed() {
			e.failHandshake(reply, nil)
			return
		}
		e.finishHandshake()
		e.authorize(subscribe.Version, func(*message) {})
	})
}

func (e *ethStratum) notify(params *fields) error {
	id, header, seed, target := params.jobID(), params.hash("header"), params.hash("seed"), params.boundary()
	clean, _ := params.cleanFlag()
	return e.issueBySeed(params, headerJob{id: id, header: header, target: e.explicitTarget(target), clean: clean}, seed)
}

func (e *ethStratum) submitRequest(share work.Share) request {
	return e.asRPC(callWith("mining.submit", quoted(e.pool.Login()), e.jobIDParam(share), quoted(solution(share)...)))
}
