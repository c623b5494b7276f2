package miner

import (
	"context"
	"sync"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/miner/selftest"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/kernels"
)

// How long a call into a device may go without a sign of life.
const (
	setupTimeout  = 2 * time.Minute // a driver may be compiling kernels
	searchTimeout = 15 * time.Second
	closeTimeout  = 5 * time.Second
)

// A worker is a device's life from one opening to the closing that follows.
type worker struct {
	*device
	submitting context.Context
	calls      sync.WaitGroup // every goroutine that may be inside the engine

	engine backends.Engine
	errors hardwareErrors

	loaded   *kernels.Dataset
	prepared bool // for the epoch after loaded's
	// epochOver ends the epoch of the last dataset that it was asked to load.
	epochOver <-chan struct{}
}

// run mines until ctx ends or the device fails.
func (w *worker) run(ctx context.Context) error {
	if err := watch(ctx, &w.calls, task{"starting", setupTimeout, w.open}); err != nil {
		return err
	}
	var lanes []*lane
	for _, searcher := range w.engine.Lanes() {
		lanes = append(lanes, &lane{worker: w, searcher: searcher})
	}
	kernel := w.engine.Kernel()
	w.update(func() { w.phase, w.kernel, w.lanes, w.ready = status.Idle, kernel, lanes, time.Now() })
	w.log.Info("device ready", "model", w.info.Model, "kernel", kernel, "lanes", len(lanes))

	for ctx.Err() == nil {
		if err := w.mineEpoch(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (w *worker) open(ctx context.Context, _ *heartbeat) error {
	spec := w.miner.config.Spec
	engine, err := w.hardware.Open(spec, w.hardware.Options)
	if err != nil {
		return err
	}
	w.engine = engine
	return selftest.Prove(ctx, spec, engine)
}

// close frees the device once every call has returned, and reports whether it
// did. If a call hangs, the engine is abandoned until that call returns.
func (w *worker) close() bool {
	closing := task{"closing", closeTimeout, func(context.Context, *heartbeat) error {
		w.calls.Wait()
		if w.engine == nil {
			return nil
		}
		return w.engine.Close()
	}}
	err := watch(context.Background(), new(sync.WaitGroup), closing)
	if err != nil {
		w.log.Warn("device abandoned", "error", err)
	}
	return err == nil
}

// mineEpoch mines, or rests, until the epoch changes or the device is paused or resumed.
func (w *worker) mineEpoch(ctx context.Context) error {
	restScope, allowed := w.mayMine()
	epoch := w.miner.epochs.current()
	ctx, cancel := mergeContexts(ctx, restScope)
	defer cancel()
	ctx, endEpoch := mergeContexts(epoch, ctx)
	defer endEpoch()

	if epoch.cache != nil && (!allowed || epoch.cache.ready() == nil) {
		if err := w.unload(ctx); err != nil {
			return unlessCanceled(err)
		}
	}
	if hasDatasets := w.miner.config.Spec.Datasets != nil; !allowed || hasDatasets && epoch.cache == nil {
		<-ctx.Done()
		return nil
	}
	if epoch.cache != nil {
		w.epochOver = epoch.Done()
		if err := w.load(ctx, epoch.cache); err != nil {
			return unlessCanceled(err)
		}
	}
	return watch(ctx, &w.calls, w.tasks(epoch)...)
}

func (w *worker) tasks(epoch *epoch) []task {
	var tasks []task
	dataset := w.loaded
	for _, l := range w.lanes {
		tasks = append(tasks, task{"searching", searchTimeout, func(ctx context.Context, h *heartbeat) error {
			return l.mine(ctx, h, dataset)
		}})
	}
	if epoch.next != nil && !w.prepared && !w.miner.config.Benchmark {
		tasks = append(tasks, task{"preparing the next dataset", searchTimeout, func(ctx context.Context, h *heartbeat) error {
			return w.prepare(ctx, h, epoch)
		}})
	}
	return tasks
}
