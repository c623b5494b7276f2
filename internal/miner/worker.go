package miner

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/kernels"
)

// How long a call into a device may go without a sign of life.
const (
	setupTimeout  = 2 * time.Minute // a driver may be compiling kernels
	searchTimeout = 15 * time.Second
	closeTimeout  = 5 * time.Second
)

// releaseAfter is how long a paused device keeps its memory. A shorter pause
// costs no new dataset, and a longer one leaves the card free for other work.
const releaseAfter = time.Minute

// errLongPause ends a worker whose device is to be closed until it is resumed.
var errLongPause = errors.New("paused for long")

// A worker is a device's life from one opening to the closing that follows.
type worker struct {
	*device
	submitting context.Context // outlasts the mining, so that the last shares are sent
	calls      sync.WaitGroup  // every goroutine that may be inside the engine

	engine   backends.Engine
	untimed  []string // the working kernels, until they have been timed
	hwErrors hardwareErrors

	datasetState
	// stopLanes makes every lane return. It is set before they start.
	stopLanes context.CancelFunc
	// repairWanted is set by a lane that got a false result.
	repairWanted atomic.Bool
}

// run mines until ctx ends, the device fails or it has been paused for long.
func (w *worker) run(ctx context.Context) error {
	if err := watch(ctx, &w.calls, task{"starting", setupTimeout, w.open}); err != nil {
		return err
	}
	var lanes []*lane
	for _, searcher := range w.engine.Lanes() {
		lanes = append(lanes, &lane{worker: w, searcher: searcher})
	}
	w.update(func() { w.lanes, w.ready, w.opened = lanes, time.Now(), true })
	logs.Send(w.log, event.DeviceReady{Device: w.info.ID, Model: w.info.Model, Kernel: w.engine.Kernel(), Lanes: len(lanes)})

	for ctx.Err() == nil {
		w.enter(status.Idle)
		if err := unlessCanceled(w.mineEpoch(ctx)); err != nil {
			return err
		}
	}
	return nil
}

// enter shows the worker's phase, and its kernel, which a dataset may change.
func (w *worker) enter(phase status.State) {
	kernel := w.engine.Kernel()
	light, _ := w.engine.(lightEngine)
	w.update(func() { w.phase, w.kernel, w.progress, w.light = phase, kernel, 0, light })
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
		logs.Send(w.log, event.DeviceAbandoned{Device: w.info.ID, Err: err})
	}
	return err == nil
}

// mineEpoch mines, or rests, until the epoch changes, the device is paused or
// resumed, or its dataset needs repair.
func (w *worker) mineEpoch(ctx context.Context) error {
	restScope, allowed := w.mayMine()
	ctx, cancel := mergeContexts(ctx, restScope)
	defer cancel()
	if !allowed {
		return w.rest(ctx)
	}

	epoch := w.miner.epochs.current()
	var dataset *kernels.Dataset
	if epoch.cache != nil {
		var err error
		if dataset, err = w.load(ctx, epoch); err != nil {
			return err
		}
	}
	ctx, w.stopLanes = mergeContexts(epoch, ctx)
	defer w.stopLanes()
	if dataset == nil && w.miner.config.Spec.Datasets != nil {
		<-ctx.Done()
		return nil
	}
	if w.untimed != nil {
		if err := w.timeKernels(ctx, dataset); err != nil {
			return err
		}
	}
	w.enter(status.Idle)
	if w.listed.Err() == nil {
		w.miner.proven.Store(true)
	}
	return watch(ctx, &w.calls, w.tasks(epoch, dataset)...)
}

// rest waits for ctx to end. A card that is only hot keeps its dataset, since
// building it again would heat the card once more.
func (w *worker) rest(ctx context.Context) error {
	if !await(ctx.Done(), releaseAfter) && w.isPaused() {
		return errLongPause
	}
	<-ctx.Done()
	return nil
}

func (w *worker) tasks(epoch *epoch, dataset *kernels.Dataset) []task {
	var tasks []task
	for _, l := range w.lanes {
		tasks = append(tasks, task{"searching", searchTimeout, func(ctx context.Context, h *heartbeat) error {
			return l.mine(ctx, h, dataset)
		}})
	}
	if dataset != nil && !w.prepared && !w.miner.config.Benchmark {
		tasks = append(tasks, task{"preparing the next dataset", searchTimeout, func(ctx context.Context, h *heartbeat) error {
			return w.prepare(ctx, h, epoch)
		}})
	}
	return tasks
}

// unlessCanceled drops the error of work that is no longer wanted.
func unlessCanceled(err error) error {
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}
