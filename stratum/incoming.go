package stratum

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
)

// maxEarlyCalls are held back until the handshake is answered.
const maxEarlyCalls = 8

func (s *session) receive(frame []byte) {
	if s.dumping() {
		s.options.Dump.Debug("<<", "pool", s.pool.String(), "line", s.redact(string(frame)))
	}
	messages, err := decodeFrame(frame)
	if err != nil {
		s.undecodable(frame, err)
		return
	}
	s.gotMessage, s.plainText = true, ""
	now := s.now()
	s.clearSuspects(func(c suspect) bool { return now.Sub(c.sent) > hangUpWindow })
	for _, m := range messages {
		if s.isCall(m) {
			s.handleCall(m)
		} else if filter, ok := s.protocol.(replyFilter); !ok || !filter.filterReply(m) {
			s.handleReply(m)
		}
	}
}

// isCall goes by the method, whatever the id. The exception is a reply that
// repeats the method of its request.
func (s *session) isCall(m *message) bool {
	_, givesWork := s.methods[m.Method]
	answers := isNull(m.Params) && (!isNull(m.Result) || m.failed())
	return m.Method != "" && (givesWork || !answers)
}

// undecodable does not end the session for plain text: a pool may send a banner,
// or answer another dialect's handshake in that way.
func (s *session) undecodable(frame []byte, why error) {
	const tlsAlert = "\x15\x03"
	switch {
	case !s.gotMessage && (bytes.HasPrefix(frame, []byte("HTTP/")) || frame[0] == '<'):
		s.fail(fmt.Errorf("%w: it speaks HTTP; use the pool's Stratum port, or ws:// or http:// if this is a bridge or getwork", errWrongPort))
	case !s.gotMessage && bytes.HasPrefix(frame, []byte(tlsAlert)):
		s.fail(fmt.Errorf("%w: it speaks TLS; use stratum+ssl://", errWrongPort))
	default:
		s.notePlainText(frame)
		s.ignore("a message", fmt.Errorf("%w: %.60q", why, s.excerpt(string(frame))))
	}
}

// notePlainText keeps what came in place of a message, to be quoted if the session
// ends next. After good messages, a piece of a message is not worth quoting.
func (s *session) notePlainText(frame []byte) {
	if s.plainText == "" && (!s.gotMessage || frame[0] != '{') {
		s.plainText = s.excerpt(string(frame))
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
		s.limitedLog().Info("the pool says", "text", s.excerpt(paramsOf(m).text("text")))
		s.respondIfTolerated(response{ID: m.ID, Result: json.RawMessage(`true`)})
	case "mining.ping":
		s.respond(response{ID: m.ID, Result: encode("pong")})
	default:
		s.respondIfTolerated(response{ID: m.ID, Error: json.RawMessage(`{"code":-32601,"message":"Method not found"}`)})
	}
}

// paramsOf reads a call's params, or else its result, where some pools put them.
// A single value stands for a list of one.
func paramsOf(m *message) *fields {
	params, f := m.Params, new(fields)
	if isNull(params) {
		params = m.Result
	}
	if isList(params) {
		f = readFields(params)
	} else if !isNull(params) {
		f.from(params)
	}
	f.call = m
	return f
}

// wantsResponse is false without an id: some pools hang up on a reply that they
// did not ask for.
func wantsResponse(id json.RawMessage) bool { return !isEmpty(id) && len(id) <= maxID }

func (s *session) respond(r response) {
	if wantsResponse(r.ID) {
		s.write(encode(r))
	}
}

// respondIfTolerated is for a call that may be a notification, in spite of its id.
func (s *session) respondIfTolerated(r response) {
	if wantsResponse(r.ID) && s.tryOptional("a reply to a notification") {
		s.respond(r)
	}
}

// dumping is asked for each message, since a logger's level can change.
func (s *session) dumping() bool {
	return s.options.Dump != nil && s.options.Dump.Enabled(context.Background(), slog.LevelDebug)
}
