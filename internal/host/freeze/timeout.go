package freeze

import (
	"context"
	"time"
)

// timeoutStep is the most that one freeze takes from a timeout.
const timeoutStep = 250 * time.Millisecond

// WithTimeout is like [context.WithTimeoutCause], but counts only the time in
// which the process runs. A limit of 0 never ends.
func WithTimeout(ctx context.Context, limit time.Duration, cause error) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	if limit > 0 {
		go func() {
			for left := limit; left > 0; left -= timeoutStep {
				select {
				case <-time.After(min(left, timeoutStep)):
				case <-ctx.Done():
					return
				}
			}
			cancel(cause)
		}()
	}
	return ctx, func() { cancel(nil) }
}
