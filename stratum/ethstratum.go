package stratum

import "github.com/lodeminer/lode/work"

// parityJobID is what a Parity or OpenEthereum node writes in place of each job's id.
const parityJobID = "0x"

// ethStratum speaks the Ethash dialect that ethminer simply calls stratum:
//
//	→ mining.subscribe []                 ← anything but an error
//	→ mining.authorize [user, password]   ← true
//	← mining.notify [job, header, seed, target, clean]
//	→ mining.submit [user, job, nonce, header, mix]
//
// A Parity node's jobs are ["0x", header, seed, target, height], and the first is the
// result of mining.subscribe. The node refuses any request that has a worker member.
type ethStratum struct{ ethashBase }

func newEthStratum(s *session) protocol { return &ethStratum{newEthashBase(s)} }

func (e *ethStratum) methods() map[string]method { return map[string]method{"mining.notify": e.notify} }

func (e *ethStratum) startHandshake() {
	subscribe := e.rpc("mining.subscribe")
	subscribe.Worker = ""
	e.sendRequest(subscribe, func(reply *message) {
		if reply.failed() {
			e.failHandshake(reply, nil)
			return
		}
		e.finishHandshake()
		if result := readFields(reply.Result); e.hasSeedAt(result, 2) {
			if err := e.notify(result); err != nil {
				e.ignore("a job", err)
			}
		}
		e.authorize(subscribe.Version, func(*message) {})
	})
}

func (e *ethStratum) notify(params *fields) error {
	id, header, seed, target := params.jobID(), params.hash("header"), params.hash("seed"), params.boundary()
	job := headerJob{id: id, header: header, target: e.explicitTarget(target)}
	job.clean, _ = params.cleanFlag()
	if id.text == parityJobID && params.err == nil {
		e.readParityJob(&job, fields{rest: params.rest})
	}
	return e.issueBySeed(params, job, seed)
}

// readParityJob completes a node's job. The node ignores a share's job id, and
// honours a block's earlier headers, so only a new height is clean.
func (e *ethStratum) readParityJob(job *headerJob, rest fields) {
	e.atNode, job.id = true, idOfHeader(job.header)
	if height := rest.hexNumber("height"); rest.err == nil {
		job.height = height
	}
	last := e.latestJob()
	job.clean = job.clean || last == nil || last.Height != job.height
}

func (e *ethStratum) submitRequest(share work.Share) request {
	submit := e.asRPC(callWith("mining.submit", quoted(e.pool.Login()), e.jobIDParam(share), quoted(solution(share)...)))
	if e.atNode {
		submit.Worker = ""
	}
	return submit
}
