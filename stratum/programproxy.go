package stratum

// programProxy speaks eth-proxy as Zano's node and some of its pools do. A job must
// have its height, in hex:
//
//	← [header, seed, target, height]
//	← mining.notify [job, header, seed, target, height]   with any clean flag before the height
type programProxy struct{ ethProxy }

func newProgramProxy(s *session) protocol {
	return &programProxy{ethProxy{ethashBase: ethashBase{session: s}}}
}

func (p *programProxy) methods() map[string]method {
	return map[string]method{"mining.notify": p.notify}
}

func (p *programProxy) filterReply(reply *message) bool { return p.takeList(reply, p.readJob) }

// notify passes over NiceHash's jobs, which have no target.
func (p *programProxy) notify(params *fields) error {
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

func (p *programProxy) readJob(params *fields) error {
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

	if last := p.latestJob(); last != nil && headerOf(last) == job.header && last.Height == job.height && last.Target == job.target.target {
		return params.err // nothing is new
	}
	return p.issueByHeight(params, job)
}
