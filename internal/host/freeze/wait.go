package freeze

import (
	"context"
	"math"
	"time"
)

// A wait that has no tick of its own reads a clock every waitStep.
const (
	waitStep    = 100 * time.Millisecond
	maxWaitStep = 3 * waitStep
)

// WithTimeout is like [context.WithTimeoutCause], but counts only the time in
// which the process runs. A limit of 0 never ends.
func WithTimeout(ctx context.Context, limit time.Duration, cause error) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	if limit > 0 {
		go func() {
			clock := Clock{MaxStep: maxWaitStep}
			clock.sleep(ctx, limit)
			cancel(cause)
		}()
	}
	return ctx, func() { cancel(nil) }
}

// During calls wait, and reports whether the process was frozen meanwhile. It is for
// a wait that needs a real deadline.
func During(wait func()) bool {
	clock := Clock{MaxStep: maxWaitStep}
	clock.Now()
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		clock.sleep(ctx, math.MaxInt64)
	}()
	wait()
	stop()
	<-stopped
	return clock.frozen > 0
}

// sleep returns when the clock has moved on by d, or ctx has ended. In either case it
// has just read the clock.
func (c *Clock) sleep(ctx context.Context, d time.Duration) {
	began := c.Now()
	for left := d; left > 0 && ctx.Err() == nil; left = d - c.Now().Sub(began) {
		select {
		case <-time.After(min(left, waitStep)):
		case <-ctx.Done():
		}
	}
}
