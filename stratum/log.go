package stratum

import (
	"context"
	"log/slog"
	"strings"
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
