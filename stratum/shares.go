package stratum

import (
	"time"

	"github.com/lodeminer/lode/internal/status/reject"
	"github.com/lodeminer/lode/work"
)

const (
	// maxUnanswered shares in a row end the session. Fewer may have been skipped by a
	// pool that is well, and where shares are rare no later answer would show that.
	maxUnanswered = 3
	// maxRiskedRejects is the most that finding a pool's true target may cost, since
	// pools ban for rejects. No more shares than that are at risk at one time.
	maxRiskedRejects = 3
)

// A risk is a reason why a pool may reject a share that meets its job's target.
type risk int

const (
	noRisk     risk = iota
	raiseRisk       // the pool has raised the difficulty since the job
	factorRisk      // the share is good only under NOMP's factor
	risks
)

// pendingShares counts the shares that have been sent and not yet answered.
type pendingShares struct {
	shares      int
	atRisk      [risks]int
	window      window
	lastVerdict time.Time // when the pool last answered a share
	unanswered  int       // shares that have been given up since then
}

// hasRoom reports whether another share may be sent now. It is true if none is pending.
func (s *session) hasRoom() bool {
	return s.shares < s.window.size() && s.factor.hasRoom(s.atRisk[factorRisk]) &&
		(s.enforcement != enforcementUnknown || s.atRisk[raiseRisk] < maxRiskedRejects)
}

func (s *session) riskOf(share work.Share) risk {
	switch {
	case s.missesRaise(share):
		return raiseRisk
	case s.isEasy(share):
		return factorRisk
	}
	return noRisk
}

// submit sends a share, unless the pool is by now known to reject such shares.
func (s *session) submit(share work.Share) {
	risk := s.riskOf(share)
	if risk == raiseRisk && s.enforcement == enforcedAtOnce || risk == factorRisk && !s.factor.applied {
		s.handler.Judge(Verdict{Share: share, Outcome: Stale, Reason: "its job got a harder target before it was sent", Corrected: true})
		return
	}
	request := s.sendRequest(s.protocol.submitRequest(share), nil)
	request.share, request.risk, request.ahead = &share, risk, s.shares
	s.shares++
	s.atRisk[risk]++
}

// completeShare gives a share its verdict. reply is nil if none will come.
func (s *session) completeShare(request *pendingRequest, reply *message) {
	s.shares--
	s.atRisk[request.risk]--
	share := *request.share
	if reply == nil {
		s.unanswered++
		// Silence says something of the factor only from a pool that answers other shares.
		if request.risk == factorRisk && s.factor.tookAny && s.hungUp.IsZero() {
			s.factor.unanswered()
		}
		if s.end == nil {
			s.updateFactor()
		}
		s.handler.Judge(Verdict{Share: share, Outcome: Lost, Reason: "the pool did not answer"})
		return
	}
	s.lastVerdict, s.unanswered = s.now(), 0
	words := reply.refusal().String()
	why := reject.Classify(words)
	v := Verdict{Share: share, Outcome: s.outcome(share, reply), Reason: s.excerpt(words), Latency: s.lastVerdict.Sub(request.sent)}
	s.window.learn(request.ahead, v.Latency)
	if s.missesRaise(share) {
		v.Corrected = s.learnEnforcement(request, v.Outcome, why)
	} else {
		v.Corrected = s.learnFactor(share, v.Outcome, why)
	}
	s.handler.Judge(v)
}

func (s *session) outcome(share work.Share, reply *message) Outcome {
	if reader, ok := s.protocol.(shareReplyReader); ok {
		return reader.readShareReply(share, reply)
	}
	return reply.outcome()
}
