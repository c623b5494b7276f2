package failover

import (
	"cmp"
	"time"

	"github.com/lodeminer/lode/internal/status/logs"
)

// selectPool gives the devices to the best pool.
func (s *Source) selectPool(now time.Time) { s.setActive(now, s.best(now)) }

// best returns the first pool that has a job and is trusted, or nil. One that
// has failed is trusted again once it has stayed up for its return delay, and
// is used sooner only as a last resort. One that is suspended comes after even those.
func (s *Source) best(now time.Time) *entry {
	var lastResort, suspended *entry
	for _, e := range s.entries {
		switch {
		case e.payment.suspended(now):
			if e.job != nil {
				suspended = cmp.Or(suspended, e)
			}
		case e.job != nil && (!e.down || now.Sub(e.since) >= e.backoff.upFor):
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
	return cmp.Or(lastResort, suspended, s.stillWorking())
}

// stillWorking returns the pool in use, unless it has lost its connection.
func (s *Source) stillWorking() *entry {
	if s.active == nil || s.active.job == nil {
		return nil
	}
	return s.active
}

// setActive gives the devices the job of e, or idles them if e is nil.
func (s *Source) setActive(now time.Time, e *entry) {
	if e == s.active {
		return
	}
	replacing := s.stillWorking() != nil
	if s.active = e; e == nil {
		s.sink.SetJob(nil)
		return
	}
	if e != s.lastActive {
		s.lastActive, s.activeSince = e, time.Now()
	}
	e.down, e.use = false, use{began: now, returned: replacing}
	e.log.Info("mining", "user", e.upstream.Info().User, "protocol", e.status.Dialect, "difficulty", logs.NewDifficulty(s.config.Rules, e.job.Difficulty))
	s.sink.SetJob(e.job)
}
