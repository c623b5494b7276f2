package failover

import "time"

// retryTime is how long attempts to connect again may fail before that is a problem.
const retryTime = time.Second

// An outage is a time in which a pool gives no work. It goes on through
// connections that are dropped as soon as they have given a job.
type outage struct {
	since    time.Time // by the system's clock
	due      time.Time // when it is a problem, if the pool has no job then
	reported bool
	err      error // the latest
	// afterRefusal is whether the latest connection ended after the pool refused a share.
	afterRefusal bool
}

// noteOutage takes the end of a connection, and the pause before the next.
func (e *entry) noteOutage(now time.Time, err error, pause time.Duration) {
	switch o := e.outage; {
	case o == nil && e.job == nil:
		e.outage = &outage{since: time.Now(), reported: true}
	case o == nil:
		e.outage = &outage{since: time.Now(), due: now.Add(pause + connectTime)}
	case o.due.Sub(now) > retryTime:
		o.due = now.Add(retryTime)
	}
	e.outage.err, e.outage.afterRefusal = err, e.use.refused && !e.use.accepted
}

// reviewOutage makes a problem of an outage that lasts, and ends one that is over.
func (e *entry) reviewOutage(now time.Time) {
	switch {
	case e.outage == nil:
	case e.job == nil:
		e.outage.reported = e.outage.reported || !now.Before(e.outage.due)
	case e.use.accepted || now.Sub(e.since) >= briefUse:
		e.outage = nil
	}
}

// reconnecting reports whether the pool has lost its connection so lately that
// this is no problem yet.
func (e *entry) reconnecting() bool { return e.outage != nil && !e.outage.reported }

// outageReported reports whether the pool has given no work for long enough that
// this is a problem.
func (e *entry) outageReported() bool { return e.outage != nil && e.outage.reported }
