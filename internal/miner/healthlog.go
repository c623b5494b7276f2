package miner

import (
	"slices"
	"sync"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/logs"
)

// A healthLog is the rig's health as it was last logged.
type healthLog struct {
	mu     sync.Mutex
	logged status.Health
}

// logHealth logs, and tells the observer, what has changed since the last call.
func (m *Miner) logHealth(snapshot status.Snapshot) {
	h, health := &m.history.health, snapshot.Health
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, problem := range h.logged.Problems {
		if !slices.ContainsFunc(health.Problems, problem.Same) {
			logs.Send(m.log, event.ProblemEnded{Problem: problem, OfNode: snapshot.IsNode(problem.Subject), Lasted: time.Since(problem.Since)})
			m.tell(Observer.ProblemEnds, problem)
		}
	}
	for _, problem := range health.Problems {
		i := slices.IndexFunc(h.logged.Problems, problem.Same)
		if i < 0 || h.logged.Problems[i].Impact < problem.Impact {
			logs.Send(m.log, event.ProblemBegan{Problem: problem, OfNode: snapshot.IsNode(problem.Subject)})
			m.tell(Observer.ProblemBegins, problem)
		}
	}
	if health.State != h.logged.State {
		logs.Send(m.log, event.Health{State: health.State})
	}
	h.logged = health
}

func (m *Miner) tell(method func(Observer, string, status.Problem), problem status.Problem) {
	if m.config.Observer != nil {
		method(m.config.Observer, m.config.Spec.Name, problem)
	}
}
