package failover

import (
	"cmp"
	"time"

	"github.com/lodeminer/lode/internal/status/logs"
)

// selectPool gives the devices to the best pool.
func (s *Source) selectPool(now time.Time) { s.setActive(now, s.best(now)) }

// best returns the first pool that has a job and is trusted, or nil. A pool that has
// failed is trusted again once it has stayed up for the return delay, and is used
// sooner only as a last resort. After even those comes whichever pays best of the
// pools that the miner is keeping away from.
func (s *Source) best(now time.Time) *entry {
	var lastResort, shunned *entry
	for _, e := range s.entries {
		switch {
		case e.absence.lasts(now):
			if e.job != nil && (shunned == nil || s.appeal(e) > s.appeal(shunned)) {
				shunned = e
			}
		case e.job != nil && (!e.down || now.Sub(e.since) >= s.config.ReturnDelay):
			return e
		case e.job != nil:
			lastResort = cmp.Or(lastResort, e)
		case s.waitingBackupNode(e):
		case !e.down && (e.stop == nil || now.Sub(e.since) < connectTime):
			return s.stillWorking() // e is connecting, and comes before the rest
		default:
			e.down = true
		}
	}
	return cmp.Or(lastResort, shunned, s.stillWorking())
}

// appeal ranks the pools that pay too little. The pool in use gets a margin, so that the
// miner does not swing between two pools that pay alike.
func (s *Source) appeal(e *entry) float64 {
	const margin = 1.1
	if e == s.active {
		return margin * e.measure.Paid()
	}
	return e.measure.Paid()
}

// stillWorking returns the pool in use, unless it has lost its connection.
func (s *Source) stillWorking() *entry {
	if s.active == nil || s.active.job == nil {
		return nil
	}
	return s.active
}

// current returns the pool in use, also while it makes a quick reconnection.
func (s *Source) current() *entry {
	if s.active == nil && s.lastActive != nil && s.lastActive.reconnecting() {
		return s.lastActive
	}
	return s.active
}

// setActive gives the devices the job of e, or idles them if e is nil.
func (s *Source) setActive(now time.Time, e *entry) {
	if e == s.active {
		return
	}
	s.countTime(now)
	if s.active = e; e == nil {
		s.sink.SetJob(nil)
		return
	}
	if e != s.lastActive {
		s.lastActive, s.activeSince = e, time.Now()
		e.measure.Return()
	}
	e.down, e.use = false, use{began: now}
	e.log.Info("mining", "user", e.upstream.Info().User, "protocol", e.status.Dialect, "difficulty", logs.NewDifficulty(s.config.Rules, e.job.Difficulty))
	s.sink.SetJob(e.job)
}
