package localpool

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// An epoch is a stretch of blocks with one dataset, or with none.
type epoch struct {
	number      int
	seed        work.Seed
	firstHeight uint64 // that the chain has in it

	loaded  chan struct{} // closed once dataset is set
	dataset *kernels.Dataset

	ended chan struct{} // closed by end, when the height is due to pass into the next
	end   func()
}

// await returns the epoch's dataset. Jobs go out before it is loaded, so that
// the pool and its miners build their caches at the same time.
func (e *epoch) await(ctx context.Context) (*kernels.Dataset, error) {
	select {
	case <-e.loaded:
		return e.dataset, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// newEpoch returns the epoch of a height, which starts there.
func (c *chain) newEpoch(height uint64) (_ *epoch, err error) {
	e := &epoch{firstHeight: height, loaded: make(chan struct{}), ended: make(chan struct{})}
	e.end = sync.OnceFunc(func() { close(e.ended) })
	switch rules := c.config.Spec.Rules; {
	case c.config.Spec.Datasets == nil:
		close(e.loaded)
	case c.config.hasPeriods():
		if e.seed, err = rules.SeedAt(height); err == nil {
			e.number, err = rules.Epoch(e.seed)
		}
	default:
		e.number = int(height / rules.EpochLength)
		e.seed, err = rules.Seed(e.number)
	}
	return e, err
}

// runEpochs loads the first epoch's cache, and then each later one's before its
// epoch begins.
func (c *chain) runEpochs(ctx context.Context) error {
	current := c.latest.Load().epoch
	if err := c.load(ctx, current); err != nil {
		return err
	}
	for {
		var due <-chan time.Time
		if c.config.EpochInterval > 0 {
			due = time.After(c.config.EpochInterval)
		} else if !current.awaitEnd(ctx, nil) {
			return nil
		}
		next, err := c.newEpoch(c.config.startOf(c.latest.Load().height/c.config.Spec.Rules.EpochLength + 1))
		if err != nil {
			return err
		}
		if next.seed == current.seed {
			return nil // the epoch is pinned
		}
		if err := c.load(ctx, next); err != nil || !current.awaitEnd(ctx, due) {
			return err
		}
		c.config.Log.Info("pool has a new epoch", "epoch", next.number)
		c.startEpoch(next)
		current = next
	}
}

// awaitEnd waits for the epoch's blocks or its time to run out. It reports false
// if ctx ends first.
func (e *epoch) awaitEnd(ctx context.Context, due <-chan time.Time) bool {
	select {
	case <-e.ended:
	case <-due:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

func (c *chain) load(ctx context.Context, e *epoch) (err error) {
	if e.dataset, err = c.config.Spec.Datasets.Load(ctx, e.seed); err != nil {
		return fmt.Errorf("the pool's cache for epoch %d: %w", e.number, err)
	}
	close(e.loaded)
	return nil
}
