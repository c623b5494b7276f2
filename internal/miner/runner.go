package miner

import (
	"context"
	"sync/atomic"

	"github.com/lodeminer/lode/internal/status"
)

// A Runner runs a miner that can be replaced. It is the [status.Miner] that
// servers hold, so they go on showing whichever is current.
type Runner struct {
	current atomic.Pointer[Miner]
	next    chan *Miner
}

// NewRunner returns a runner for a miner that has not been run.
func NewRunner(first *Miner) *Runner {
	r := &Runner{next: make(chan *Miner)}
	r.current.Store(first)
	return r
}

// Run runs one miner after another, and ends as [Miner.Run] does.
func (r *Runner) Run(ctx context.Context) error {
	for {
		running, stop := context.WithCancel(ctx)
		ended := make(chan error, 1)
		go func() { ended <- r.current.Load().Run(running) }()
		select {
		case err := <-ended:
			stop()
			return err
		case next := <-r.next:
			// The old one must let go of the devices before the new one opens them.
			stop()
			if err := <-ended; err != nil || ctx.Err() != nil {
				return err
			}
			r.current.Store(next)
		}
	}
}

// Replace has Run stop the current miner, and then run one that has not been
// run. It returns once Run has taken it, or with ctx's error.
func (r *Runner) Replace(ctx context.Context, next *Miner) error {
	select {
	case r.next <- next:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Snapshot implements [status.Miner].
func (r *Runner) Snapshot() status.Snapshot { return r.current.Load().Snapshot() }

// SetPaused implements [status.Miner].
func (r *Runner) SetPaused(device string, paused bool) error {
	return r.current.Load().SetPaused(device, paused)
}
