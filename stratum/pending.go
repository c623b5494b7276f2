package stratum

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/lodeminer/lode/work"
)

const (
	// unmatchedWait is how long a request waits for a reply with its own id,
	// when one with another id has come.
	unmatchedWait = 3 * time.Second
	maxUnmatched  = 4096 // bytes of such a reply, since it has to be kept
	// maxLoggedOut shares in a row refused as unauthorized end the session.
	maxLoggedOut = 20
)

// An idMode is what a pool has been seen to do with the ids of requests.
type idMode int

const (
	idsUnknown    idMode = iota
	idsEchoed            // a reply with any other id is ignored
	idsUnreliable        // replies answer the requests in order
)

// pendingRequests pairs replies with requests.
type pendingRequests struct {
	lastID, highestID int               // a highestID of 0 is no limit
	pending           []*pendingRequest // oldest first
	ids               idMode

	window      window
	shares      int       // how many of pending are shares
	lastVerdict time.Time // when the pool last answered a share
	loggedOut   int       // shares in a row that were refused as unauthorized
}

// A pendingRequest has been sent and not yet answered.
type pendingRequest struct {
	id        int
	method    string
	sent      time.Time
	limit     time.Duration
	optional  bool
	share     *work.Share
	ahead     int      // the shares that were pending when it was sent
	skipped   bool     // the pool has answered a later share
	unmatched *message // a reply with another id, used if none with its own comes
	answered  func(reply *message)
}

// sendRequest sends a request that the pool must answer.
func (s *session) sendRequest(r request, answered func(reply *message)) *pendingRequest {
	if s.lastID == s.highestID {
		s.lastID = 0
	}
	s.lastID++ // never 0, which marks the jobs that some pools push
	r.ID = s.lastID
	e := &pendingRequest{id: r.ID, method: r.Method, sent: s.now(), limit: s.options.ResponseTimeout, answered: answered}
	if !s.handshakeDone {
		e.limit = s.handshakeTimeout
	}
	s.pending = append(s.pending, e)
	s.write(encode(r))
	return e
}

// sendOptional sends a request that a healthy pool may ignore. answered may be nil.
func (s *session) sendOptional(r request, answered func(reply *message)) {
	s.sendRequest(r, answered).optional = true
}

// cancelRequests stops waiting for the answers to a method.
func (s *session) cancelRequests(method string) {
	s.pending = slices.DeleteFunc(s.pending, func(e *pendingRequest) bool { return e.method == method })
}

func (s *session) isPending(method string) bool {
	return slices.ContainsFunc(s.pending, func(e *pendingRequest) bool { return e.method == method })
}

func (s *session) hasRoom() bool { return s.shares < s.window.size() }

func (s *session) submit(share work.Share) {
	e := s.sendRequest(s.protocol.submitRequest(share), nil)
	e.share, e.ahead = &share, s.shares
	s.shares++
}

func (s *session) handleReply(reply *message) {
	if isNull(reply.ID) {
		return
	}
	id, _ := strconv.Atoi(scalar(reply.ID))
	if i := slices.IndexFunc(s.pending, func(e *pendingRequest) bool { return e.id == id }); i >= 0 {
		if s.pending[i].share != nil && s.ids == idsUnknown {
			s.ids = idsEchoed
		}
		s.complete(i, reply)
		return
	}
	i := slices.IndexFunc(s.pending, func(e *pendingRequest) bool { return !e.optional && e.unmatched == nil })
	switch {
	case i < 0 || s.ids == idsEchoed || reply.size > maxUnmatched:
	case s.ids == idsUnreliable:
		s.complete(i, reply)
	default:
		s.pending[i].unmatched = reply
	}
}

// complete removes pending[i] and handles its reply, which is nil if none will come.
func (s *session) complete(i int, reply *message) {
	e := s.pending[i]
	if e.share != nil && reply != nil {
		for _, earlier := range s.pending[:i] {
			earlier.skipped = true
		}
	}
	s.pending = slices.Delete(s.pending, i, i+1)
	switch {
	case e.share != nil:
		s.shares--
		s.handler.Judge(s.verdict(e, reply))
	case e.answered != nil && reply != nil:
		e.answered(reply)
	}
}

func (s *session) verdict(e *pendingRequest, reply *message) Verdict {
	if reply == nil {
		return Verdict{Share: *e.share, Outcome: Lost, Reason: "the pool did not answer"}
	}
	s.lastVerdict = s.now()
	why := reply.refusal()
	v := Verdict{Share: *e.share, Outcome: Rejected, Reason: s.excerpt(why.String()), Latency: s.lastVerdict.Sub(e.sent)}
	accepted := reply.succeeded()
	if j, ok := s.protocol.(shareReplyReader); ok {
		accepted = j.accepts(reply)
	}
	// The pools that put jobs in replies say a bare false to a late share.
	_, givesNoReasons := s.protocol.(jobReplyReader)
	switch {
	case accepted:
		v.Outcome = Accepted
	case why.stale(), givesNoReasons && why == refusal{} && e.share.Template.Job != s.job:
		v.Outcome = Stale
	}

	s.window.learn(e.ahead, v.Latency)
	if s.loggedOut++; !why.loggedOut() {
		s.loggedOut = 0
	} else if s.loggedOut == maxLoggedOut {
		s.fail(fmt.Errorf("the pool has forgotten the login: %q", v.Reason))
	}
	return v
}

// expire deals with the requests that have waited too long. A pool that skips
// one share, or is working through a backlog, is still alive.
func (s *session) expire(now time.Time) {
	for i := 0; i < len(s.pending) && s.end == nil; {
		e := s.pending[i]
		waited := now.Sub(e.sent)
		switch {
		case e.unmatched != nil && (s.ids == idsUnreliable || s.ids == idsUnknown && waited >= min(unmatchedWait, e.limit/2)):
			s.ids = idsUnreliable
			s.complete(i, e.unmatched)
		case waited >= e.limit && (e.optional || e.skipped && e.share != nil):
			s.complete(i, nil)
		case waited >= e.limit && now.Sub(s.lastVerdict) >= e.limit:
			s.fail(&timeoutError{"did not answer " + e.method, e.limit})
		default:
			i++
		}
	}
}

// abandonRequests gives up on every pending request.
func (s *session) abandonRequests() {
	for len(s.pending) > 0 {
		s.complete(0, nil)
	}
}
