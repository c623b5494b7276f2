// Package freeze tells the time in which the process runs from that in which it
// is frozen, as by SIGSTOP or a suspend.
package freeze

import "time"

// A Clock stands still while the process is frozen. Timeouts are measured on one,
// since a pool's answers may have been waiting unread for all that time. Its
// readings are for intervals only, and it is not safe for concurrent use.
type Clock struct {
	// MaxStep is the longest that a running process goes between two readings. A
	// longer gap is taken for a freeze.
	MaxStep time.Duration
	// Read returns the system's time. Nil stands for [time.Now].
	Read func() time.Time

	last   time.Time
	frozen time.Duration
}

// Now returns the system's time, less all that was spent frozen.
func (c *Clock) Now() time.Time {
	now := time.Now()
	if c.Read != nil {
		now = c.Read()
	}
	if step := now.Sub(c.last); step > c.MaxStep && !c.last.IsZero() {
		c.frozen += step
	}
	c.last = now
	return now.Add(-c.frozen)
}

// Frozen returns the time spent frozen, up to the last reading.
func (c *Clock) Frozen() time.Duration { return c.frozen }
