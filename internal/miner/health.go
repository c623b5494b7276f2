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

const (
	reviewEvery = time.Second
	// recovered is how long a device must work for its failure to be over. One
	// that fails again at each start then has one problem throughout.
	recovered = 3 * time.Second
	// noWorkAfter is when a lack of jobs that no source explains is a problem.
	noWorkAfter = 45 * time.Second
)

// lingers says how long those problems last that stand for repeated events,
// from the last event.
var lingers = map[status.Code]time.Duration{
	status.DeviceFalseResults: 5 * time.Minute,
	status.EpochsAlternate:    2 * time.Minute,
	status.WorkExhausted:      time.Minute,
}

// problems are the miner's own, some of which end by themselves.
type problems struct {
	status.Problems
	mu   sync.Mutex
	ends map[problemKey]time.Time
}

type problemKey struct {
	code    status.Code
	subject status.Subject
}

// Raise adds a problem, or prolongs it.
func (p *problems) Raise(problem status.Problem) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.Problems.Raise(problem)
	if life, ok := lingers[problem.Code]; ok {
		p.ends[problemKey{problem.Code, problem.Subject}] = time.Now().Add(life)
	}
}

func (p *problems) expire(now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for key, end := range p.ends {
		if !now.Before(end) {
			p.Clear(key.code, key.subject)
			delete(p.ends, key)
		}
	}
}

// A monitor ends the problems that are over, and logs each change of health.
type monitor struct {
	miner   *Miner
	hadWork time.Time
	wasDown map[string]time.Time // when each device was last seen not working

	mu     sync.Mutex
	logged status.Health
}

func newMonitor(m *Miner) *monitor {
	return &monitor{miner: m, logged: status.Health{State: status.RigStarting}, hadWork: m.started, wasDown: make(map[string]time.Time)}
}

func (o *monitor) run(ctx context.Context) {
	for !await(ctx.Done(), reviewEvery) {
		o.review(o.miner.Snapshot())
		health := o.miner.Snapshot().Health
		if ctx.Err() == nil { // or it may show the devices as they stop
			o.logProblems(health.Problems)
			o.logState(health.State)
		}
	}
}

func (o *monitor) review(snapshot status.Snapshot) {
	m, now := o.miner, snapshot.Taken
	m.problems.expire(now)
	for i, device := range snapshot.Devices {
		if working := device.Hashrate > 0 || device.State == status.Idle; !working {
			o.wasDown[device.ID] = now
		} else if now.Sub(o.wasDown[device.ID]) >= recovered {
			m.devices[i].clear(failureCodes...)
		}
	}

	job, _ := m.manager.Job()
	if job != nil && job == m.exhausted.Load() {
		m.problems.Raise(workExhausted())
	}
	explained := slices.ContainsFunc(snapshot.Health.Problems, func(p status.Problem) bool {
		return p.Impact == status.Stops && p.Code != status.NoWork
	})
	if job != nil || explained {
		o.hadWork = now
		m.problems.Clear(status.NoWork, process)
	} else if now.Sub(o.hadWork) >= noWorkAfter {
		m.problems.Raise(noWork(o.hadWork))
	}
}

// logProblems logs those that have begun or ended since the last call.
func (o *monitor) logProblems(current []status.Problem) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, problem := range o.logged.Problems {
		if !slices.ContainsFunc(current, problem.Same) {
			o.logAbout(problem, slog.LevelInfo, "problem over", slog.Duration("lasted", time.Since(problem.Since)))
		}
	}
	for _, problem := range current {
		i := slices.IndexFunc(o.logged.Problems, problem.Same)
		if i < 0 || o.logged.Problems[i].Impact < problem.Impact {
			o.logAbout(problem, slog.LevelWarn, "problem: "+problem.Text, slog.String("cure", problem.Cure))
		}
	}
	o.logged.Problems = current
}

func (o *monitor) logAbout(problem status.Problem, level slog.Level, message string, last slog.Attr) {
	attrs := []slog.Attr{slog.String("code", string(problem.Code))}
	if problem.Subject.Name != "" {
		attrs = append(attrs, slog.String(string(problem.Subject.Kind), problem.Subject.Name))
	}
	o.miner.log.LogAttrs(context.Background(), level, message, append(attrs, last)...)
}

func (o *monitor) logState(state status.HealthState) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if state == o.logged.State {
		return
	}
	level := slog.LevelInfo
	switch state {
	case status.RigDegraded, status.RigNotEarning:
		level = slog.LevelWarn
	case status.RigStarting:
		level = logs.LevelRoutine
	}
	o.miner.log.Log(context.Background(), level, "health", "state", string(state))
	o.logged.State = state
}
