package stratum

import (
	"time"

	"github.com/lodeminer/lode/work"
)

const pollPeriod = 500 * time.Millisecond

// getwork speaks eth-proxy's calls over HTTP. It has no login, since the wallet
// is in the URL's path, and has to poll for jobs.
type getwork struct{ ethProxy }

func newGetwork(s *session) protocol { return &getwork{ethProxy{ethashBase: ethashBase{session: s}}} }

func (g *getwork) startHandshake() {
	g.finishHandshake()
	g.logIn()
	g.poll()
	g.every(pollPeriod, g.poll)
}

func (g *getwork) poll() {
	if !g.isPending("eth_getWork") {
		g.sendRequest(g.rpc("eth_getWork"), g.noWork)
	}
}

// readShareReply takes a no as a sign that the job may have changed since the last poll.
func (g *getwork) readShareReply(share work.Share, reply *message) Outcome {
	if !reply.succeeded() {
		g.poll()
	}
	return g.ethProxy.readShareReply(share, reply)
}
