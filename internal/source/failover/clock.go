package failover

import "time"

// A gap of more than minFreeze between two readings of a clock means that the
// process was stopped, since Run reads it every updatePeriod.
const minFreeze = 5 * updatePeriod

// A clock stands still while the process does, as after SIGSTOP, so that time
// spent frozen counts neither for a pool nor against it. Its readings are for
// intervals only.
type clock struct {
	read   func() time.Time // the system's clock
	last   time.Time
	frozen time.Duration
}

func newClock() clock { return clock{read: time.Now, last: time.Now()} }

func (c *clock) now() time.Time {
	now := c.read()
	if gap := now.Sub(c.last); gap > minFreeze {
		c.frozen += gap
	}
	c.last = now
	return now.Add(-c.frozen)
}
