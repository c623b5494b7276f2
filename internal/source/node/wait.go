package node

import (
	"context"
	"time"
)

// clockStep is how finely a call is timed.
const clockStep = 250 * time.Millisecond

// withRunningTimeout counts only the time in which the process runs, so that an
// answer which came during SIGSTOP or a suspend is still read.
func withRunningTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	if limit > 0 {
		go func() {
			for left := limit; left > 0 && sleep(ctx, min(left, clockStep)); left -= clockStep {
				continue
			}
			cancel(errTimeout)
		}()
	}
	return ctx, func() { cancel(nil) }
}

// sleep reports whether it slept for all of d.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// signal wakes the reader of a channel with room for one, and never blocks.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
