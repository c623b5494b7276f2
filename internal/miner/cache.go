package miner

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// cacheRetry is how often old caches are freed, and a build that found too
// little memory is tried again.
const cacheRetry = 5 * time.Second

// A cache is the host's part of an epoch's dataset, which may not be built yet.
// Its scope ends when it is dropped.
type cache struct {
	scope
	epoch   work.Epoch
	built   chan struct{}
	dataset atomic.Pointer[kernels.Dataset] // nil again once it is dropped
}

func newCache(epoch work.Epoch) *cache {
	return &cache{scope: newScope(), epoch: epoch, built: make(chan struct{})}
}

func (c *cache) isBuilt() bool { return c.dataset.Load() != nil }

func (c *cache) dropped() bool { return c.Err() != nil }

// drop stops the build, and lets the memory go whoever still points to c.
func (c *cache) drop() {
	c.end()
	c.dataset.Store(nil)
}

// wait returns the dataset once it is built. A dropped cache counts as cancelled.
func (c *cache) wait(ctx context.Context) (*kernels.Dataset, error) {
	select {
	case <-c.built:
	case <-c.Done():
	case <-ctx.Done():
	}
	if dataset := c.dataset.Load(); dataset != nil && ctx.Err() == nil {
		return dataset, nil
	}
	return nil, context.Canceled
}

// buildCaches builds those that are wanted, one at a time, until ctx ends.
func (m *Miner) buildCaches(ctx context.Context) {
	for ctx.Err() == nil {
		if m.epochs.dropOld() {
			debug.FreeOSMemory()
		}
		c, needed := m.epochs.unbuilt()
		var err error
		if c != nil {
			err = m.buildCache(ctx, c)
		}
		switch {
		case err == nil:
			m.problems.Clear(status.OutOfMemory, process)
		case m.config.Benchmark:
			m.stop(fmt.Errorf("%w: no cache for epoch %d: %w", ErrUnfit, c.epoch.Number, err))
		case needed:
			m.problems.Raise(noMemoryForCache(c.epoch.Number, err))
			fallthrough
		default:
			m.epochs.dropOthers()
		}
		if c == nil || err != nil {
			select {
			case <-m.epochs.changed:
			case <-time.After(cacheRetry):
			case <-ctx.Done():
			}
		}
	}
}

// buildCache returns nil too if the build was called off.
func (m *Miner) buildCache(ctx context.Context, c *cache) error {
	ctx, cancel := mergeContexts(c, ctx)
	defer cancel()
	logs.Send(m.log, event.CacheBuilding{Epoch: c.epoch.Number})
	began := time.Now()
	dataset, err := m.config.Spec.Datasets.Load(ctx, c.epoch)
	if err != nil {
		return unlessCanceled(err)
	}
	logs.Send(m.log, event.CacheBuilt{Epoch: c.epoch.Number, Took: time.Since(began)})
	c.dataset.Store(dataset)
	close(c.built)
	if c.dropped() { // as the build ended
		c.drop()
	}
	return nil
}
