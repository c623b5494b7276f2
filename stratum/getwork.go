package stratum

import (
	"errors"
	"time"

	"github.com/lodeminer/lode/work"
)

const pollPeriod = 500 * time.Millisecond

// getwork speaks eth-proxy's calls over HTTP. It has no login, since the wallet
// is in the URL's path, and has to poll for jobs.
type getwork struct{ ethProxy }

func newGetwork(s *session) protocol { return &getwork{ethProxy{ethashBase: newEthashBase(s)}} }

func (g *getwork) startHandshake() {
	g.finishHandshake()
	g.logIn()
	g.poll()
	g.every(pollPeriod, g.poll)
}

func (g *getwork) poll() {
	if !g.isPending(getWorkMethod) {
		g.sendRequest(g.rpc(getWorkMethod), g.pollAnswered)
	}
}

// filterReply lets a job under any id answer the poll, so that the next can go.
func (g *getwork) filterReply(reply *message) bool {
	isJob := g.ethProxy.filterReply(reply)
	if isJob {
		g.cancelRequests(getWorkMethod)
	}
	return isJob
}

// pollAnswered takes the answer to a poll, after filterReply has read any job.
func (g *getwork) pollAnswered(reply *message) {
	switch {
	case isList(reply.Result):
	case g.job == nil && lacksGetWork(reply):
		g.failHandshake(reply, errors.New("not with a job"))
	default:
		g.ignore("a reply with no work", errors.New(g.reason(reply)))
	}
}

// readShareReply takes a no as a sign that the job may have changed since the last poll.
func (g *getwork) readShareReply(share work.Share, reply *message) Outcome {
	if !reply.succeeded() {
		g.poll()
	}
	return g.ethProxy.readShareReply(share, reply)
}
