package freeze

import "time"

// A Clock stands still while the process is frozen. Timeouts are measured on one,
// since an answer may have been waiting unread for all that time. Its readings are
// for intervals only, and it is not safe for concurrent use.
type Clock struct {
	// MaxStep is the longest that a running process goes between two readings.
	MaxStep time.Duration
	// Read returns the system's time. Nil stands for [time.Now].
	Read func() time.Time

	last   time.Time     // the system's time at the last reading
	frozen time.Duration // in all
}

// Now returns the system's time, less all that was spent frozen.
func (c *Clock) Now() time.Time {
	now := time.Now()
	if c.Read != nil {
		now = c.Read()
	}
	if !c.last.IsZero() && Between(c.last, now, c.MaxStep) {
		c.frozen += now.Sub(c.last)
	}
	c.last = now
	return now.Add(-c.frozen)
}
