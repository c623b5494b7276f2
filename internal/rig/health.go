package rig

import (
	"slices"
	"sync"
	"time"

	"github.com/lodeminer/lode/internal/host/await"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/logs"
)

const (
	reviewEvery = time.Second
	// recovered is how long a device must work for its failure to be over. A device
	// that fails again at each start then has one problem throughout.
	recovered = 3 * time.Second
)

// monitor judges the devices, ends the problems that are over, and logs each change
// of health, until the rig is closed.
func (r *Rig) monitor() {
	for await.Sleep(r.life, reviewEvery) {
		l := r.lineup.Load()
		for _, d := range l.duties {
			d.reviewFailure(time.Now())
			d.reviewFaults(time.Now())
			d.reviewPower()
			d.reviewSighting()
			d.auditBuilds(time.Now())
			d.audit(time.Now(), l.duties)
		}
		explained := slices.ContainsFunc(r.Snapshot().Health.Problems, func(p status.Problem) bool {
			return p.Impact == status.Stops && p.Code != status.NoWork
		})
		for _, w := range l.workloads {
			w.miner.Review(explained)
			w.countTime(time.Now(), l.duties, explained)
		}
		r.logHealth()
	}
}

// reviewFailure ends the problem of a device that has recovered.
func (d *duty) reviewFailure(now time.Time) {
	if device := d.describe(now); device.Hashrate == 0 && device.State != status.Idle {
		d.wasDown = now
	} else if now.Sub(d.wasDown) >= recovered {
		d.clearFailures(failureCodes)
	}
}

// A healthLog is the rig's health as it was last logged.
type healthLog struct {
	mu     sync.Mutex
	logged status.Health
}

// logHealth logs, and tells the observer, what has changed since the last call.
func (r *Rig) logHealth() {
	h, log := &r.health, r.config.Log
	h.mu.Lock()
	defer h.mu.Unlock()
	snapshot := r.Snapshot()
	if r.life.Err() != nil {
		return // The snapshot may show the devices as they stop.
	}
	health := snapshot.Health
	for _, problem := range h.logged.Problems {
		if !slices.ContainsFunc(health.Problems, problem.Same) {
			logs.Send(log, event.ProblemEnded{Problem: problem, OfNode: snapshot.IsNode(problem.Subject), Lasted: time.Since(problem.Since)})
			r.config.Observer.ProblemEnds(snapshot.Algorithm, problem)
		}
	}
	for _, problem := range health.Problems {
		i := slices.IndexFunc(h.logged.Problems, problem.Same)
		if i < 0 || h.logged.Problems[i].Impact < problem.Impact {
			logs.Send(log, event.ProblemBegan{Problem: problem, OfNode: snapshot.IsNode(problem.Subject)})
			r.config.Observer.ProblemBegins(snapshot.Algorithm, problem)
		}
	}
	if health.State != h.logged.State {
		logs.Send(log, event.Health{State: health.State})
	}
	h.logged = health
}
