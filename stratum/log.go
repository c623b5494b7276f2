package stratum

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"strings"

	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/logs"
)

const (
	maxExcerpt = 256 // bytes of a pool's words that are passed on
	// A pool may cause a burst of log lines, and then one a second.
	logBurst = 32
)

// redact hides the password where a pool repeats it. One as short as the usual
// "x" is no secret, and is in too many words.
func (s *session) redact(text string) string {
	if len(s.pool.Password) < 3 {
		return text
	}
	// Pools differ in what they escape: those in Go escape '<' and '&', and those in PHP escape '/'.
	plain := bytes.TrimSpace(encode(s.pool.Password))
	fromGo, _ := json.Marshal(s.pool.Password) // A string always has an encoding.
	for _, inJSON := range [][]byte{plain, fromGo, bytes.ReplaceAll(plain, []byte("/"), []byte(`\/`))} {
		text = strings.ReplaceAll(text, string(inJSON[1:len(inJSON)-1]), "***")
	}
	return strings.ReplaceAll(text, s.pool.Password, "***")
}

// excerpt returns a short copy of a pool's text, without the password.
func (s *session) excerpt(text string) string {
	text = s.redact(text)
	return strings.Clone(text[:min(len(text), maxExcerpt)])
}

// limitedLog returns the logger for one line that the pool has caused. It discards
// the line if the pool has caused too many.
func (s *session) limitedLog() *slog.Logger {
	if s.logBudget <= 0 {
		return slog.New(slog.DiscardHandler)
	}
	s.logBudget--
	return s.options.Log
}

func (s *session) ignore(what string, why error) {
	logs.Send(s.limitedLog(), event.PoolIgnored{Pool: s.pool.String(), What: what, Err: why})
}
