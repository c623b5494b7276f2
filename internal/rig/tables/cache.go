package tables

import (
	"context"
	"log/slog"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/lodeminer/lode/internal/host/await"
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
	await.Scope
	epoch   work.Epoch
	built   chan struct{}
	dataset atomic.Pointer[kernels.Dataset] // nil again once the cache is dropped
}

func newCache(epoch work.Epoch) *cache {
	return &cache{Scope: await.NewScope(), epoch: epoch, built: make(chan struct{})}
}

func (c *cache) isBuilt() bool { return c.dataset.Load() != nil }

func (c *cache) dropped() bool { return c.Err() != nil }

// drop stops the build, and lets the memory go even if something still points to the cache.
func (c *cache) drop() {
	c.End()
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

// Run builds the caches that are wanted, one at a time, and frees the old, until ctx
// ends. It then frees them all, so every Load must have been cancelled first.
//
// Run calls shortage with the error if the current epoch's cache cannot be built,
// for lack of memory, and with nil whenever nothing is lacking.
func (c *Caches) Run(ctx context.Context, log *slog.Logger, shortage func(work.Epoch, error)) {
	defer c.dropAll()
	for ctx.Err() == nil {
		if c.dropOld() {
			debug.FreeOSMemory()
		}
		cache, needed := c.unbuilt()
		var err error
		if cache != nil {
			err = c.build(ctx, cache, log)
		}
		if err == nil {
			shortage(work.Epoch{}, nil)
		} else if c.dropOthers(); needed {
			shortage(cache.epoch, err)
		}
		if cache == nil || err != nil {
			select {
			case <-c.changed:
			case <-time.After(cacheRetry):
			case <-ctx.Done():
			}
		}
	}
}

// build builds a cache. It is no error if the cache is dropped meanwhile.
func (c *Caches) build(ctx context.Context, cache *cache, log *slog.Logger) error {
	ctx, cancel := await.Either(cache, ctx)
	defer cancel()
	if c.spec.Datasets.Layout(cache.epoch).CacheBytes == 0 {
		log = slog.New(slog.DiscardHandler)
	}
	logs.Send(log, event.CacheBuilding{Epoch: cache.epoch.Number})
	began := time.Now()
	dataset, err := c.spec.Datasets.Load(ctx, cache.epoch)
	if ctx.Err() != nil {
		return nil
	}
	if err != nil {
		return err
	}
	logs.Send(log, event.CacheBuilt{Epoch: cache.epoch.Number, Took: time.Since(began)})
	cache.dataset.Store(dataset)
	close(cache.built)
	if cache.dropped() { // It was dropped just as the build ended.
		cache.drop()
	}
	return nil
}
