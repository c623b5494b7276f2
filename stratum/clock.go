package stratum

import (
	"context"
	"time"
)

// maxClockStep is the longest that a running process goes between two readings
// of a clock, which it reads at every tick.
const maxClockStep = 3 * tickPeriod

// A clock stands still while the process does not run, as after SIGSTOP or in a
// suspend. Every timeout is measured on one, since a pool's answers may have
// been waiting unread for all that time. Its zero value is ready for use.
type clock struct {
	lastRead time.Time
	frozen   time.Duration // in all
}

func (c *clock) now() time.Time {
	now := time.Now()
	if step := now.Sub(c.lastRead); step > maxClockStep && !c.lastRead.IsZero() {
		c.frozen += step
	}
	c.lastRead = now
	return now.Add(-c.frozen)
}

// watchForFreeze is for a wait that has no tick of its own. The function that it
// returns must be called, and reports whether the process has been frozen since.
func watchForFreeze() (stop func() (frozen bool)) {
	ctx, cancel := context.WithCancel(context.Background())
	var c clock
	c.now()
	done := make(chan struct{})
	go func() {
		defer close(done)
		for ticks := time.Tick(tickPeriod); ctx.Err() == nil; c.now() {
			select {
			case <-ticks:
			case <-ctx.Done():
			}
		}
	}()
	return func() bool {
		cancel()
		<-done
		c.now()
		return c.frozen > 0
	}
}
