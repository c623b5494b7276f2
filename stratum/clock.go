package stratum

import (
	"context"
	"time"

	"github.com/lodeminer/lode/internal/host/freeze"
)

// maxClockStep is the longest that a running process goes between two readings
// of a clock, which it reads at every tick.
const maxClockStep = 3 * tickPeriod

// now is the time by which the session judges every timeout.
func (s *session) now() time.Time { return s.clock.Now() }

// watchForFreeze is for a wait that has no tick of its own. The function that it
// returns must be called, and reports whether the process has been frozen since.
func watchForFreeze() (stop func() (frozen bool)) {
	ctx, cancel := context.WithCancel(context.Background())
	c := freeze.Clock{MaxStep: maxClockStep}
	c.Now()
	done := make(chan struct{})
	go func() {
		defer close(done)
		for ticks := time.Tick(tickPeriod); ctx.Err() == nil; c.Now() {
			select {
			case <-ticks:
			case <-ctx.Done():
			}
		}
	}()
	return func() bool {
		cancel()
		<-done
		c.Now()
		return c.Frozen() > 0
	}
}
