package localpool

import (
	"context"
	"fmt"
	"time"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// An epoch is a stretch of blocks with one dataset, or with none.
type epoch struct {
	work.Epoch
	firstHeight uint64 // the height at which the chain enters it

	loaded  chan struct{} // closed once dataset is set
	dataset *kernels.Dataset

	ended chan struct{} // closed by end, when the height is due to pass into the next
}

// end reports false if the epoch has ended before. The chain's lock must be held.
func (e *epoch) end() bool {
	select {
	case <-e.ended:
		return false
	default:
		close(e.ended)
		return true
	}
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

// firstEpoch returns the epoch in which the chain starts.
func (c Config) firstEpoch() (*epoch, error) {
	if c.Height != 0 {
		return c.epochFrom(c.Height)
	}
	return c.epochNumbered(c.Epoch)
}

// epochNumbered returns the epoch that the chain enters at the height where
// the epoch with a number is due.
func (c Config) epochNumbered(number int) (_ *epoch, err error) {
	var height uint64
	if epochs := c.Spec.Rules.Epochs; epochs != nil {
		if height, err = epochs.Start(number); err != nil {
			return nil, err
		}
	}
	if !c.Spec.Rules.NeedsHeight {
		height++ // where the height is optional, a miner may take 0 for none
	}
	return c.epochFrom(height)
}

// epochFrom returns the epoch of a height, which the chain enters there.
func (c Config) epochFrom(height uint64) (_ *epoch, err error) {
	e := &epoch{firstHeight: height, loaded: make(chan struct{}), ended: make(chan struct{})}
	if c.Spec.Datasets == nil {
		close(e.loaded)
	}
	e.Epoch, err = c.Spec.Rules.EpochAt(height)
	return e, err
}

// runEpochs loads the first epoch's cache, and then each later epoch's cache
// before that epoch begins.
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
		next, err := c.config.epochNumbered(current.Number + 1)
		if err != nil {
			return err
		}
		if next.firstHeight <= current.firstHeight {
			return nil // the chain is pinned to the current epoch
		}
		if err := c.load(ctx, next); err != nil || !current.awaitEnd(ctx, due) {
			return err
		}
		if !c.config.Spec.Rules.EpochIsHeight() {
			c.config.Log.Info("pool has a new epoch", "epoch", next.Number)
		}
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
	if e.dataset, err = c.config.Spec.Datasets.Load(ctx, e.Epoch); err != nil {
		return fmt.Errorf("the pool's cache for epoch %d: %w", e.Number, err)
	}
	close(e.loaded)
	return nil
}
