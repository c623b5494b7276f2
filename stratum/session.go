package stratum

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"
)

const (
	maxEarlyCalls = 8   // held back until the handshake is answered
	maxExcerpt    = 256 // bytes of a pool's words that are passed on
	// A pool may cause a burst of log lines, and then one a second.
	logBurst = 32
)

var (
	errWrongPort    = errors.New("wrong port")
	errWrongDialect = errors.New("the pool does not speak this protocol")
)

// A session is the protocol state of one connection, and does no I/O:
// frames go into receive, time goes into tick, and lines come out of send. One
// goroutine owns it.
type session struct {
	*Client
	connection       uint64
	dialect          dialect
	protocol         protocol
	methods          map[string]method
	send             func(line []byte)
	handshakeTimeout time.Duration // for the answer to the handshake

	clock
	pendingRequests
	pendingShares
	jobState
	difficulties
	tasks     []*periodicTask
	logBudget int // log lines that the pool may still cause

	gotMessage    bool       // a message has been decoded
	handshakeDone bool       // the handshake got the right answer
	earlyCalls    []*message // calls that came before that
	loggedIn      time.Time
	end           error // why the session is over
}

// A periodicTask is something that a session does at intervals.
type periodicTask struct {
	due    time.Time
	period time.Duration
	do     func()
}

func newSession(c *Client, d dialect, connection uint64, send func([]byte)) *session {
	s := &session{Client: c, connection: connection, dialect: d, send: send, logBudget: logBurst}
	s.handshakeTimeout = c.options.ResponseTimeout
	s.next = s.targetAt(unitDifficulty)
	s.protocol = d.start(s)
	s.methods = s.protocol.methods()
	s.every(time.Second, func() { s.logBudget = min(s.logBudget+1, logBurst) })
	return s
}

// fail ends the session. The first reason stands.
func (s *session) fail(err error) {
	if s.end == nil {
		s.end = err
	}
}

// hangUp ends a session whose stream has ended.
func (s *session) hangUp(err error) {
	i := slices.IndexFunc(s.pending, func(p *pendingRequest) bool { return p.share != nil })
	if i >= 0 && s.pending[i].risk == factorRisk {
		s.factor.hungUpOnEasyShare()
	}
	s.fail(err)
}

func (s *session) every(period time.Duration, do func()) {
	s.tasks = append(s.tasks, &periodicTask{s.now().Add(period), period, do})
}

func (s *session) tick() {
	now := s.now()
	s.expire(now)
	for _, c := range s.tasks {
		if !now.Before(c.due) {
			c.due = now.Add(c.period - now.Sub(c.due)%c.period)
			c.do()
		}
	}
	switch limits := s.options; {
	case s.job != nil && now.Sub(s.lastJob) >= limits.JobTimeout:
		s.fail(&timeoutError{"sent no new job", limits.JobTimeout})
	case s.job == nil && !s.loggedIn.IsZero() && now.Sub(s.loggedIn) >= limits.FirstJobTimeout:
		s.fail(&timeoutError{"took the login but sent no job", limits.FirstJobTimeout})
	}
}

func (s *session) receive(frame []byte) {
	if s.options.Dump != nil {
		s.options.Dump.Debug("<<", "pool", s.pool.String(), "line", s.redact(string(frame)))
	}
	m, err := decode(frame)
	if err != nil {
		s.undecodable(frame, err)
		return
	}
	s.gotMessage = true
	if m.Method != "" {
		s.handleCall(m)
	} else if e, ok := s.protocol.(jobReplyReader); !ok || !e.readJobReply(m) {
		s.handleReply(m)
	}
}

func (s *session) undecodable(frame []byte, why error) {
	const tlsAlert = "\x15\x03"
	switch {
	case !s.gotMessage && (bytes.HasPrefix(frame, []byte("HTTP/")) || frame[0] == '<'):
		s.fail(fmt.Errorf("%w: it speaks HTTP; use the pool's Stratum port, or ws:// or http:// if this is a bridge or getwork", errWrongPort))
	case !s.gotMessage && bytes.HasPrefix(frame, []byte(tlsAlert)):
		s.fail(fmt.Errorf("%w: it speaks TLS; use stratum+ssl://", errWrongPort))
	default:
		s.ignore("a message", why)
	}
}

func (s *session) handleCall(m *message) {
	if handle, ok := s.methods[m.Method]; ok {
		if !s.handshakeDone {
			s.earlyCalls = append(s.earlyCalls[max(len(s.earlyCalls)+1-maxEarlyCalls, 0):], m)
		} else if err := handle(paramsOf(m)); err != nil {
			s.ignore(m.Method, err)
		}
		return
	}
	switch m.Method {
	case "client.reconnect":
		s.reconnect(m)
	case "client.get_version":
		s.respond(response{ID: m.ID, Result: encode(s.options.Agent)})
	case "client.show_message":
		s.logLimited(slog.LevelInfo, "the pool says", "text", s.excerpt(readFields(m.Params).text("text")))
		s.respond(response{ID: m.ID, Result: json.RawMessage(`true`)})
	case "mining.ping":
		s.respond(response{ID: m.ID, Result: encode("pong")})
	default:
		s.respond(response{ID: m.ID, Error: json.RawMessage(`{"code":-32601,"message":"Method not found"}`)})
	}
}

// paramsOf takes params that are an object as a list of that one value.
func paramsOf(m *message) *fields {
	if bytes.HasPrefix(m.Params, []byte("{")) {
		return new(fields).from(m.Params)
	}
	return readFields(m.Params)
}

// respond stays silent without an id: some pools hang up on a reply that they
// did not ask for.
func (s *session) respond(r response) {
	if !isNull(r.ID) && len(r.ID) <= maxID {
		s.write(encode(r))
	}
}

func (s *session) write(line []byte) {
	if s.options.Dump != nil {
		password := "," + strings.TrimSpace(string(encode(s.pool.Password))) + "]"
		shown := strings.ReplaceAll(strings.TrimSpace(string(line)), password, `,"***"]`)
		s.options.Dump.Debug(">>", "pool", s.pool.String(), "line", shown)
	}
	s.send(line)
}

// redact hides the password where a pool repeats it. One as short as the usual
// "x" is no secret, and is in too many words.
func (s *session) redact(text string) string {
	if len(s.pool.Password) < 3 {
		return text
	}
	inJSON := encode(s.pool.Password)
	text = strings.ReplaceAll(text, string(inJSON[1:len(inJSON)-2]), "***")
	return strings.ReplaceAll(text, s.pool.Password, "***")
}

// excerpt returns a short copy of a pool's text, without the password.
func (s *session) excerpt(text string) string {
	text = s.redact(text)
	return strings.Clone(text[:min(len(text), maxExcerpt)])
}

func (s *session) logLimited(level slog.Level, text string, attributes ...any) {
	if s.logBudget > 0 {
		s.logBudget--
		s.options.Log.Log(context.Background(), level, text, attributes...)
	}
}

func (s *session) ignore(what string, why error) {
	s.logLimited(slog.LevelWarn, "ignored "+what+" from the pool: "+why.Error(), "pool", s.pool.String())
}

// A timeoutError is something that a pool failed to do in time.
type timeoutError struct {
	what  string
	limit time.Duration
}

func (e *timeoutError) Error() string { return fmt.Sprintf("the pool %s in %v", e.what, e.limit) }

// Timeout marks the error as a [net.Error] would be.
func (*timeoutError) Timeout() bool { return true }
