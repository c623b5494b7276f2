package miner

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// lookaheadDelay is how long a device mines before work starts on the next
// epoch, so that the first shares have the host to themselves.
const lookaheadDelay = 3 * time.Second

// epochs owns the host's caches: the current job's and the one after it.
// For an algorithm without datasets, its first epoch lasts for ever.
type epochs struct {
	spec *kernels.Spec
	log  *slog.Logger

	mu    sync.Mutex
	epoch *epoch
}

// An epoch is a period in which the jobs have one seed.
type epoch struct {
	scope
	cache *cache // nil before the first job
	next  *cache // nil then too, and in the last epoch

	// lookAhead asks for next to be built, by closing nextWanted.
	lookAhead  func()
	nextWanted chan struct{}
}

// A cache is the promise of a dataset. Its scope ends when it is dropped.
type cache struct {
	scope
	seed    work.Seed
	number  int
	built   chan struct{} // closed once dataset or err is set
	dataset *kernels.Dataset
	err     error
}

func newEpochs(spec *kernels.Spec, log *slog.Logger) *epochs {
	return &epochs{spec: spec, log: log, epoch: &epoch{scope: newScope()}}
}

func (e *epochs) current() *epoch {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.epoch
}

// enter makes a seed's epoch the current one. It never waits for a build.
func (e *epochs) enter(seed work.Seed) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	old := e.epoch
	if e.spec.Datasets == nil || old.cache != nil && old.cache.seed == seed {
		return nil
	}
	number, err := e.spec.Rules.Epoch(seed)
	if err != nil {
		return err
	}

	nextWanted := make(chan struct{})
	e.epoch = &epoch{
		scope:      newScope(),
		cache:      reuse(seed, number, old.next),
		lookAhead:  sync.OnceFunc(func() { close(nextWanted) }),
		nextWanted: nextWanted,
	}
	if seed, err := e.spec.Rules.Seed(number + 1); err == nil {
		// After a step back, the old cache is the next. Half built, it is in the way.
		var spare *cache
		if old.cache != nil && old.cache.ready() != nil {
			spare = old.cache
		}
		e.epoch.next = reuse(seed, number+1, spare)
	}

	old.end()
	for _, c := range []*cache{old.cache, old.next} {
		if c != nil && c != e.epoch.cache && c != e.epoch.next {
			c.end()
		}
	}
	return nil
}

// reuse returns spare, which may be nil, if it has the seed, or else a new cache.
func reuse(seed work.Seed, number int, spare *cache) *cache {
	if spare != nil && spare.seed == seed {
		return spare
	}
	return &cache{scope: newScope(), seed: seed, number: number, built: make(chan struct{})}
}

// keep builds the caches that are wanted, one at a time, until ctx ends.
func (e *epochs) keep(ctx context.Context) {
	for ctx.Err() == nil {
		epoch := e.current()
		if epoch.cache != nil {
			e.build(ctx, epoch.cache)
		}
		lasting, cancel := mergeContexts(epoch, ctx)
		select {
		case <-epoch.nextWanted:
			e.build(ctx, epoch.next)
		case <-lasting.Done():
		}
		<-lasting.Done()
		cancel()
	}
}

func (e *epochs) build(ctx context.Context, c *cache) {
	if c.settled() || c.Err() != nil {
		return
	}
	defer close(c.built)
	ctx, cancel := mergeContexts(c, ctx)
	defer cancel()

	// Caches that were dropped go back to the system before another is made.
	debug.FreeOSMemory()
	e.log.Info("building cache", "epoch", c.number)
	began := time.Now()
	dataset, err := e.spec.Datasets.Load(ctx, c.seed)
	switch {
	case err == nil:
		c.dataset = dataset
		e.log.Info("cache built", "epoch", c.number, "took", time.Since(began))
	case ctx.Err() != nil:
		c.err = ctx.Err()
	default:
		c.err = fmt.Errorf("%w: no cache for epoch %d: %w", backends.ErrUnfit, c.number, err)
	}
}

func (c *cache) settled() bool {
	select {
	case <-c.built:
		return true
	default:
		return false
	}
}

// ready returns the dataset if it has been built, or else nil.
func (c *cache) ready() *kernels.Dataset {
	if !c.settled() {
		return nil
	}
	return c.dataset
}

func (c *cache) wait(ctx context.Context) (*kernels.Dataset, error) {
	select {
	case <-c.built:
		return c.dataset, c.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
