package miner

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/lodeminer/lode/internal/status"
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

// problems are a miner's or a device's, some of which end by themselves.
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
		if p.ends == nil {
			p.ends = make(map[problemKey]time.Time)
		}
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

// monitor ends the problems that are over, and logs each change of health,
// until ctx ends.
func (m *Miner) monitor(ctx context.Context) {
	hadWork := time.Now()
	for !await(ctx.Done(), reviewEvery) {
		now := time.Now()
		m.problems.expire(now)
		for _, d := range m.devices() {
			d.review(now)
		}
		if m.reviewWork(hadWork) {
			hadWork = now
		}
		// After ctx has ended, a snapshot would show the devices as they stop.
		if snapshot := m.Snapshot(); ctx.Err() == nil {
			m.logHealth(snapshot)
		}
	}
}

// review ends the device's problems that are over.
func (d *device) review(now time.Time) {
	d.problems.expire(now)
	if device := d.describe(now); device.Hashrate == 0 && device.State != status.Idle {
		d.wasDown = now
	} else if now.Sub(d.wasDown) >= recovered {
		d.clear(failureCodes...)
	}
}

// reviewWork reports whether there is a job, or a problem that explains the lack.
func (m *Miner) reviewWork(lastAccounted time.Time) (accounted bool) {
	job, _ := m.manager.Job()
	if job != nil && job == m.exhausted.Load() {
		m.problems.Raise(workExhausted())
	}
	accounted = job != nil || slices.ContainsFunc(m.Snapshot().Health.Problems, func(p status.Problem) bool {
		return p.Impact == status.Stops && p.Code != status.NoWork
	})
	if accounted {
		m.problems.Clear(status.NoWork, process)
	} else if time.Since(lastAccounted) >= noWorkAfter {
		m.problems.Raise(noWork(lastAccounted))
	}
	return accounted
}
