package stratum

// progpowProxy speaks eth-proxy as Zano's node and some of its pools do. A job must
// have its height, in hex:
//
//	← [header, seed, target, height]
//	← mining.notify [job, header, seed, target, height]   with any clean flag before the height
type progpowProxy struct{ ethProxy }

func newProgPoWProxy(s *session) protocol {
	return &progpowProxy{ethProxy{ethashBase: ethashBase{headerBase{session: s}, progpowLogins}}}
}

func (p *progpowProxy) methods() map[string]method {
	return map[string]method{"mining.notify": p.notify}
}

func (p *progpowProxy) filterReply(reply *message) bool {
	return p.takeAddressRefusal(reply) || p.takeList(reply, p.readJob)
}

// notify passes over NiceHash's jobs, which have no target.
func (p *progpowProxy) notify(params *fields) error {
	if !startsWithID(params) {
		return params.err
	}
	return p.readJob(params)
}

// startsWithID reports whether the fourth field is a target rather than a height.
// The seed cannot tell, since it may be of no epoch.
func startsWithID(job *fields) bool {
	return len(job.rest) > 3 && len(scalar(job.rest[3])) > maxCompactTarget
}

func (p *progpowProxy) readJob(params *fields) error {
	if startsWithID(params) {
		params.next("job id")
	}
	job := headerJob{header: params.hash("header"), poolSeed: readSeed(params), target: p.explicitTarget(params.boundary())}
	job.id = idOfHeader(job.header)
	if len(params.rest) > 1 {
		var flagged bool
		if job.clean, flagged = flag(params.rest[0]); flagged {
			params.next("clean flag")
		}
	}
	job.height = params.hexNumber("height")

	if p.repeats(job) {
		return params.err
	}
	return p.issueByHeight(params, job)
}
