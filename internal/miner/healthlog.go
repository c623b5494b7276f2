package miner

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/logs"
)

// A healthLog is the rig's health as it was last logged.
type healthLog struct {
	mu     sync.Mutex
	logged status.Health
}

// logHealth logs, and tells the observer, what has changed since the last call.
func (m *Miner) logHealth(health status.Health) {
	h := &m.history.health
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, problem := range h.logged.Problems {
		if !slices.ContainsFunc(health.Problems, problem.Same) {
			m.logProblem(problem, slog.LevelInfo, "problem over", slog.Duration("lasted", time.Since(problem.Since)))
			m.tell(Observer.ProblemEnds, problem)
		}
	}
	for _, problem := range health.Problems {
		i := slices.IndexFunc(h.logged.Problems, problem.Same)
		if i < 0 || h.logged.Problems[i].Impact < problem.Impact {
			m.logProblem(problem, slog.LevelWarn, "problem: "+problem.Text, slog.String("cure", problem.Cure))
			m.tell(Observer.ProblemBegins, problem)
		}
	}
	if health.State != h.logged.State {
		m.log.Log(context.Background(), levelOf(health.State), "health", "state", string(health.State))
	}
	h.logged = health
}

func (m *Miner) tell(method func(Observer, string, status.Problem), problem status.Problem) {
	if m.config.Observer != nil {
		method(m.config.Observer, m.config.Spec.Name, problem)
	}
}

func (m *Miner) logProblem(problem status.Problem, level slog.Level, message string, last slog.Attr) {
	attrs := []slog.Attr{slog.String("code", string(problem.Code))}
	if problem.Subject.Name != "" {
		attrs = append(attrs, slog.String(string(problem.Subject.Kind), problem.Subject.Name))
	}
	m.log.LogAttrs(context.Background(), level, message, append(attrs, last)...)
}

func levelOf(state status.HealthState) slog.Level {
	switch state {
	case status.RigDegraded, status.RigNotEarning:
		return slog.LevelWarn
	case status.RigStarting:
		return logs.LevelRoutine
	}
	return slog.LevelInfo
}
