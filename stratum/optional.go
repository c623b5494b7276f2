package stratum

import (
	"cmp"
	"errors"
	"slices"
	"time"
)

// hangUpWindow is how soon after a call a hang-up may be the pool's answer to it.
const hangUpWindow = time.Second

// A callHistory is what a client has learned, over all connections, about a call
// that mining can do without. Some pools hang up on such a call or stop answering,
// and some count each error that it draws toward a ban.
type callHistory struct {
	tolerated bool // the pool has carried on after it, so one failure is forgiven
	omitted   bool
	final     bool // it stays omitted
}

// A suspect is an optional call after which the pool has not yet been seen to carry on.
type suspect struct {
	name  string
	sent  time.Time
	after int // how many requests were sent before it
}

// sendOptional sends a request that a healthy pool may ignore, unless the pool
// does not tolerate it.
func (s *session) sendOptional(r request) { s.sendOptionalAs(r.Method, r) }

// sendOptionalAs keeps the call's history under a name of its own. Without ids to
// go by, the answer could be taken for a share's, so then nothing is sent.
func (s *session) sendOptionalAs(name string, r request) {
	if s.ids == idsUnreliable || !s.tryOptional(name) {
		return
	}
	s.sendRequest(r, func(reply *message) {
		if reply.refused() {
			s.leaveOut(name)
		}
	}).optional = true
}

// pingWhenQuiet sends an optional request after each period in which no share was answered.
func (s *session) pingWhenQuiet(period time.Duration, ping request) {
	s.every(period, func() {
		if s.now().Sub(s.lastVerdict) >= period {
			s.sendOptional(ping)
		}
	})
}

// tryOptional reports whether a call may be sent, and if so makes it a suspect.
func (s *session) tryOptional(name string) bool {
	if s.calls[name].omitted {
		return false
	}
	s.suspects = slices.DeleteFunc(s.suspects, func(c suspect) bool { return c.name == name })
	s.suspects = append(s.suspects, suspect{name, s.now(), s.requestsSent})
	return true
}

func (s *session) leaveOut(name string) { s.calls[name] = callHistory{omitted: true, final: true} }

// clearSuspects records that the pool has carried on after some of them.
func (s *session) clearSuspects(cleared func(suspect) bool) {
	s.suspects = slices.DeleteFunc(s.suspects, func(c suspect) bool {
		if cleared(c) && !s.calls[c.name].omitted {
			s.calls[c.name] = callHistory{tolerated: true}
		}
		return cleared(c)
	})
}

// blameOptionalCalls looks for the calls that may have ended a session: those just
// before a hang-up, or any before the silence of a pool that has answered no share.
// It reports whether one will be left out from now on.
func (s *session) blameOptionalCalls() (omitted bool) {
	_, timedOut := errors.AsType[*timeoutError](s.end)
	neverWorked := timedOut && s.lastVerdict.IsZero()
	hungUpAfter := func(t time.Time) bool { return !s.hungUp.IsZero() && s.hungUp.Sub(t) < hangUpWindow }
	blamed := slices.DeleteFunc(s.suspects, func(c suspect) bool { return !neverWorked && !hungUpAfter(c.sent) })
	if len(blamed) == 0 && (neverWorked || hungUpAfter(cmp.Or(s.loggedIn, s.hungUp))) {
		s.restoreCalls()
	}
	for _, c := range blamed {
		omitted = s.blame(c.name) || omitted
	}
	return omitted
}

func (s *session) blame(name string) (omitted bool) {
	history := s.calls[name]
	history.omitted, history.tolerated = !history.tolerated, false
	if s.calls[name] = history; history.omitted {
		s.limitedLog().Info("the pool may not tolerate "+name+", so lode will leave that out", "pool", s.pool.String())
	}
	return history.omitted
}

// restoreCalls gives the omitted calls another try, since the pool fails just as
// early without them. It does so once: the cause may be a ban that they earned.
func (s *session) restoreCalls() {
	for name, history := range s.calls {
		if history.omitted && !history.final {
			s.calls[name] = callHistory{final: true}
		}
	}
}
