package stratum

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// The first report of the hashrate waits for the devices to reach their speed.
const (
	firstReport  = 5 * time.Second
	reportPeriod = 20 * time.Second
)

// ErrLogin is in the error of a connection whose login the pool refused. Pools
// ban miners that try again too soon.
var ErrLogin = errors.New("the pool refused the login")

// subscribe names the agent, and leaves the name out if the pool refuses it, as old pools do.
func (s *session) subscribe(then func(reply *message)) {
	if s.refusesAgent {
		s.subscribeWithoutAgent(then)
		return
	}
	s.sendRequest(call("mining.subscribe", s.options.Agent), func(reply *message) {
		otherDialect := s.detecting() && reply.refusal().unknownMethod()
		if s.refusesAgent = reply.refused() && !otherDialect; s.refusesAgent {
			s.subscribeWithoutAgent(then)
		} else {
			then(reply)
		}
	})
}

func (s *session) subscribeWithoutAgent(then func(reply *message)) {
	s.sendRequest(call("mining.subscribe"), func(reply *message) {
		s.refusesAgent = !reply.refused() // or else the agent was not the cause
		then(reply)
	})
}

// finishHandshake records that the pool speaks the dialect, and handles the
// calls that came before that was known.
func (s *session) finishHandshake() {
	s.handshakeDone = true
	for _, m := range s.earlyCalls {
		s.handleCall(m)
	}
	s.earlyCalls = nil
}

// failHandshake ends a session whose handshake was refused, or else got a
// reply with the given fault.
func (s *session) failHandshake(reply *message, fault error) {
	if reply.refused() {
		fault = fmt.Errorf("it answered %q", s.reason(reply))
	} else {
		fault = fmt.Errorf("it answered, but %w", fault)
	}
	s.fail(fmt.Errorf("%w: %w", errWrongDialect, doubtAlgorithm(fault)))
}

// sendLoginFirst starts a dialect whose handshake is its login, and calls admitted
// unless the pool refuses it.
func (s *session) sendLoginFirst(login request, admitted func(reply *message)) {
	s.sendRequest(login, func(reply *message) {
		if reply.refusal().unknownMethod() {
			s.failHandshake(reply, errors.New("not to a login"))
		} else if s.checkLogin(reply) {
			admitted(reply)
		}
	})
}

func (s *session) reason(reply *message) string {
	return cmp.Or(s.excerpt(reply.refusal().String()), "no reason given")
}

// authorize logs in as every dialect with a mining.authorize does.
func (s *session) authorize(version string, then func(reply *message)) {
	login := call("mining.authorize", s.pool.Login(), s.pool.Password)
	login.Version = version
	s.sendRequest(login, func(reply *message) {
		if s.checkLogin(reply) {
			then(reply)
			s.logIn()
		}
	})
}

// checkLogin reports whether a reply lets the miner in, and else ends the session.
func (s *session) checkLogin(reply *message) bool {
	if reply.refused() {
		s.fail(fmt.Errorf("%w: %q", ErrLogin, s.reason(reply)))
	}
	return !reply.refused()
}

func (s *session) subscribeToExtranonce(*message) {
	if !s.pool.NoExtranonce {
		s.sendOptional(call("mining.extranonce.subscribe"))
	}
}

// logIn starts the mining. A share sent any sooner would be refused.
func (s *session) logIn() {
	s.loggedIn = s.now()
	if r, ok := s.protocol.(hashrateReporter); ok {
		s.schedule(firstReport, reportPeriod, func() { s.reportRate(r) })
	}
	if s.earlyJob != nil {
		s.lastJob = s.loggedIn
		s.publish(s.earlyJob)
	}
}

func (s *session) reportRate(r hashrateReporter) {
	if rate := s.handler.Hashrate(); rate >= 1 {
		s.sendOptional(r.hashrateRequest(uint64(rate)))
	}
}
