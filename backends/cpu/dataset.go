package cpu

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/device/spare"
	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/kernels"
)

func (e *engine) Load(ctx context.Context, dataset *kernels.Dataset, progress func(float64)) error {
	e.replace(dataset)
	if e.mode != backends.DatasetLight {
		err := e.loadTable(ctx, dataset, progress)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil && e.mode == backends.DatasetFull:
			return fmt.Errorf("%w: %w; --cpu-dataset light needs only the cache", backends.ErrUnfit, err)
		case err != nil:
			e.warnLight(err)
		}
	}
	e.dataset = dataset
	e.loaded.Store(&loaded{e.table})
	progress(1)
	return nil
}

// replace makes the loaded table the spare, and puts in its place as much of a
// dataset's table as the engine already holds.
func (e *engine) replace(dataset *kernels.Dataset) {
	e.unload()
	old := e.table
	switch {
	case old.isUsable() && old.dataset == dataset:
		return
	case e.prepared.isUsable() && e.prepared.dataset == dataset:
		e.table = e.prepared
	default:
		e.prepared.release(nil)
		e.table = e.takeSpare(dataset)
	}
	e.prepared = nil
	if !old.isUsable() || spare.IsTiny(old.dataset) {
		old.release(nil)
		return
	}
	replaced := old.dataset
	old.dataset = nil // or the spare would keep the epoch's cache alive
	e.spare.Keep(replaced, old, func(t *table) { t.release(nil) })
}

// loaded is the table of a dataset that is loaded, or nil to do without.
type loaded struct{ table *table }

// Light reports whether the lanes mine from the cache, whether they fill the
// table meanwhile, and how much of it is done. Any goroutine may call it.
func (e *engine) Light() (light, filling bool, done float64) {
	switch l := e.loaded.Load(); {
	case l == nil:
		return false, false, 0
	case l.table == nil, l.table.failure() != nil:
		return true, false, 0
	default:
		done = float64(l.table.built.Load()) / float64(l.table.dataset.Items)
		return done < 1, done < 1, done
	}
}

// unload stops the lanes from searching the loaded dataset.
func (e *engine) unload() {
	e.loaded.Store(nil)
	for _, l := range e.lanes {
		// Its scanner points into the old table, and its batch size was that table's.
		*l.(*lane) = *newLane(e)
	}
	e.dataset = nil
}

// takeSpare returns the spare table if it is the dataset's, and otherwise nil.
func (e *engine) takeSpare(dataset *kernels.Dataset) *table {
	t, ok := e.spare.Take(dataset)
	if ok {
		t.dataset = dataset
	}
	return t
}

// loadTable begins a dataset's table, and finishes it if it is to be waited for.
func (e *engine) loadTable(ctx context.Context, dataset *kernels.Dataset, progress func(float64)) (err error) {
	if e.table == nil {
		if e.table, err = e.newTable(dataset, 0); err != nil {
			return err
		}
	}
	if e.mode == backends.DatasetAuto && !spare.IsTiny(dataset) {
		return nil // the lanes will build it
	}

	var builders sync.WaitGroup
	for range len(e.lanes) - 1 {
		builders.Go(func() { e.table.build(ctx, func() bool { return true }) })
	}
	reported := 0
	e.table.build(ctx, func() bool {
		if percent := e.table.percent(); percent > reported {
			reported = percent
			progress(float64(percent) / 100)
		}
		return true
	})
	builders.Wait()
	return e.table.failure()
}

// helpBuild gives an unfinished table as much of a lane's time as its last
// search took. With no threads of its own, the build can starve nothing, keeps
// within --threads and pauses when the mining does.
func (l *lane) helpBuild(ctx context.Context) {
	e, t := l.engine, l.engine.table
	if t == nil || l.hasTable || spare.IsTiny(t.dataset) {
		return
	}
	until := time.Now().Add(min(l.lastSearch, 2*batchTime))
	t.build(ctx, func() bool { return time.Now().Before(until) })

	switch percent := t.percent(); {
	case t.failure() != nil:
		if t.shouldLog(100) {
			e.warnLight(t.failure())
		}
	case percent < 100 && t.shouldLog(percent/25*25):
		e.log.Info("building the CPU's full dataset, and mining slowly from the cache meanwhile",
			"epoch", t.dataset.Epoch.Number, "size", logs.Bytes(t.dataset.Bytes()), "percent", percent)
	}
}

// announceTable logs, once, that the lanes have begun to search the table.
func (e *engine) announceTable() {
	if !spare.IsTiny(e.dataset) && e.table.shouldLog(100) {
		e.log.Info("the CPU is mining from its full dataset", "epoch", e.dataset.Epoch.Number)
	}
}

func (e *engine) warnLight(cause error) {
	e.log.Warn("the CPU will mine this epoch from the cache alone, far slower", "cause", cause)
}

func (e *engine) Prepare(ctx context.Context, dataset *kernels.Dataset) error {
	if e.table == nil || dataset == e.dataset {
		return nil
	}
	// The table that is needed now comes first.
	if e.table.buildInBackground(ctx); ctx.Err() != nil || e.table.failure() != nil {
		return ctx.Err()
	}
	if e.prepared == nil || e.prepared.dataset != dataset {
		e.prepared.release(nil)
		e.prepared = e.takeSpare(dataset)
		e.spare.Clear()
	}
	if e.prepared == nil {
		// It may lie idle for days, so it has to leave as much free as it takes.
		var err error
		if e.prepared, err = e.newTable(dataset, dataset.Bytes()); err != nil {
			e.log.Debug("not building the CPU's next dataset ahead of time", "cause", err)
			return nil
		}
		e.log.Info("building the CPU's next dataset ahead of time", "epoch", dataset.Epoch.Number, "size", logs.Bytes(dataset.Bytes()))
	}
	e.prepared.buildInBackground(ctx)
	return ctx.Err()
}

func (e *engine) Close() error {
	e.unload()
	e.spare.Clear()
	e.table.release(nil)
	e.prepared.release(nil)
	e.table, e.prepared = nil, nil
	return nil
}
