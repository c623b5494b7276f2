package miner

import (
	"context"
	"errors"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/kernels"
)

// progressEvery is how often a dataset's build is logged.
const progressEvery = 5 * time.Second

// load gives the engine a cache's dataset.
func (w *worker) load(ctx context.Context, cache *cache) error {
	if w.loaded != nil && w.loaded == cache.ready() {
		return nil
	}
	w.loaded, w.prepared = nil, false
	w.update(func() { w.phase, w.progress = status.BuildingDAG, 0 })
	dataset, err := cache.wait(ctx)
	if err == nil {
		err = watch(ctx, &w.calls, task{"loading the dataset", setupTimeout, func(ctx context.Context, h *heartbeat) error {
			return w.build(ctx, h, dataset)
		}})
	}
	if err != nil {
		return err
	}
	w.loaded = dataset
	kernel := w.engine.Kernel()
	w.update(func() { w.phase, w.kernel = status.Idle, kernel })
	return nil
}

// unload makes the engine let go of an epoch that is over, by giving it the known
// answer's tiny dataset. Otherwise a third cache would stay in memory.
func (w *worker) unload(ctx context.Context) error {
	select {
	case <-w.epochOver:
	default:
		return nil
	}
	w.loaded, w.prepared, w.epochOver = nil, false, nil
	return watch(ctx, &w.calls, task{"freeing the dataset", setupTimeout, func(ctx context.Context, _ *heartbeat) error {
		return w.engine.Load(ctx, w.miner.config.Spec.Known().Dataset, func(float64) {})
	}})
}

func (w *worker) build(ctx context.Context, h *heartbeat, dataset *kernels.Dataset) error {
	log := w.log.With("epoch", dataset.Epoch, "size", logs.Bytes(dataset.Bytes()))
	log.Info("loading dataset")
	began := time.Now()
	logged := began
	err := w.engine.Load(ctx, dataset, func(done float64) {
		h.beat()
		w.update(func() {
			w.progress = done
			if time.Since(logged) >= progressEvery {
				logged = time.Now()
				log.Log(ctx, logs.LevelRoutine, "building dataset", "percent", int(100*done))
			}
		})
	})
	if err == nil {
		log.Info("ready to mine", "took", time.Since(began))
	}
	return err
}

// prepare builds the dataset of the epoch to come, while the lanes search.
func (w *worker) prepare(ctx context.Context, h *heartbeat, epoch *epoch) error {
	// This may take as long as it likes, but must stop when told to.
	h.suspend()
	defer context.AfterFunc(ctx, h.beat)()

	if await(ctx.Done(), lookaheadDelay) {
		return nil
	}
	epoch.lookAhead()
	dataset, err := epoch.next.wait(ctx)
	if err == nil {
		err = w.engine.Prepare(ctx, dataset)
		w.prepared = err == nil
	}
	if errors.Is(err, backends.ErrUnfit) {
		w.log.Warn("next dataset not prepared", "error", err)
		return nil
	}
	return unlessCanceled(err)
}

// unlessCanceled drops the error of a build that is no longer wanted.
func unlessCanceled(err error) error {
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}
