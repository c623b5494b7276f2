package miner

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/kernels"
)

const (
	// progressEvery is how often a dataset's build is logged.
	progressEvery = 5 * time.Second
	// lookaheadDelay is how long a device mines before work starts on the next
	// epoch, so that the first shares have the host to themselves.
	lookaheadDelay = 3 * time.Second
	// slowLoad tells a dataset that was built from one that the device had kept.
	slowLoad = 100 * time.Millisecond
)

// A lightEngine can mine from the cache alone, as the CPU's does.
type lightEngine interface {
	Light() (light, filling bool, done float64)
}

// A sizeChecker can refuse a dataset by its size alone, as a card's engine does.
type sizeChecker interface {
	CheckSize(epoch int, bytes uint64) error
}

// datasetState is what a worker knows of its engine's datasets.
type datasetState struct {
	loaded   *cache
	prepared bool     // for the epoch after loaded's
	recent   []*cache // the last few that were loaded
	// reloads are how long the last two returns to a recent dataset took. One may
	// be slow because it made way for a prepared dataset; two mean a lack of room.
	reloads  [2]time.Duration
	reloaded bool
	// epochOver ends the epoch of the last dataset that it was asked to load.
	epochOver <-chan struct{}
	// nextRepair is when a false result may next lead to a repair.
	nextRepair time.Time
}

func (s *datasetState) reloadTime() time.Duration { return min(s.reloads[0], s.reloads[1]) }

func (s *datasetState) keepsBoth() bool { return s.reloaded && s.reloads[1] < slowLoad }

// load has the engine load an epoch's dataset, and returns it. It returns nil
// for an epoch that will be over too soon to be worth the build.
func (w *worker) load(ctx context.Context, epoch *epoch) (*kernels.Dataset, error) {
	w.epochOver = epoch.Done()
	if err := w.checkSize(epoch.cache.epoch.Number); err != nil {
		return nil, err
	}
	if w.loaded != epoch.cache && w.sitsOut(ctx, epoch) {
		return nil, ctx.Err()
	}
	// A pool that has come back to an epoch will do so again, so that build is
	// finished even if the pool moves on meanwhile.
	wanted := epoch.scope
	if epoch.lastStay > 0 {
		wanted = epoch.cache.scope
	}
	ctx, cancel := mergeContexts(wanted, ctx)
	defer cancel()

	if w.loaded != epoch.cache {
		w.enter(status.BuildingDAG)
	}
	dataset, err := epoch.cache.wait(ctx)
	switch {
	case err != nil:
	case w.loaded != epoch.cache:
		err = w.replace(ctx, epoch.cache, dataset)
	case w.repairWanted.Load():
		err = w.repair(ctx)
	}
	return dataset, err
}

// checkSize spares a card that is too small the wait for the cache.
func (w *worker) checkSize(epoch int) error {
	engine, ok := w.engine.(sizeChecker)
	if bytes := w.miner.config.Spec.Datasets.Bytes; ok && w.info.GPU && bytes != nil {
		return engine.CheckSize(epoch, bytes(epoch))
	}
	return nil
}

// sitsOut waits for the end of an epoch that, by the pool's last stay in it,
// will be short next to the time that its dataset takes. It gives up, and
// reports false, once the epoch has lasted long enough to have been worth it.
func (w *worker) sitsOut(ctx context.Context, epoch *epoch) bool {
	if w.loaded == nil || w.reloadTime() < slowLoad || !slices.Contains(w.recent, epoch.cache) {
		return false
	}
	w.raise(datasetsDoNotFit())
	worthwhile := 2 * w.reloadTime()
	if epoch.lastStay >= worthwhile {
		return false
	}
	ctx, cancel := mergeContexts(epoch, ctx)
	defer cancel()
	return await(ctx.Done(), worthwhile)
}

// replace has the engine load a dataset in place of the one it has.
func (w *worker) replace(ctx context.Context, c *cache, dataset *kernels.Dataset) error {
	reload := slices.Contains(w.recent, c)
	w.loaded, w.prepared = nil, false
	w.repairWanted.Store(false)
	subject := event.Dataset{Device: w.info.ID, Epoch: dataset.Epoch.Number, Bytes: dataset.Bytes(), Again: reload}
	logs.Send(w.log, event.DatasetLoading{Dataset: subject})
	took, err := w.build(ctx, build{
		progress: func(done float64) logs.Event { return event.DatasetProgress{Dataset: subject, Done: done} },
		name:     "loading the dataset", epoch: c.epoch.Number, kept: reload && w.keepsBoth(),
		run: func(ctx context.Context, progress func(float64)) error { return w.engine.Load(ctx, dataset, progress) },
	})
	if err != nil {
		return err
	}
	logs.Send(w.log, event.DatasetReady{Dataset: subject, Took: took})
	w.loaded = c
	if reload {
		w.reloads, w.reloaded = [2]time.Duration{w.reloads[1], took}, true
	} else {
		w.recent = append(w.recent[max(len(w.recent)-maxPast, 0):], c)
	}
	return nil
}

// A build is a call that computes a whole dataset.
type build struct {
	name  string // as a task's
	epoch int
	kept  bool // the device should have the dataset already, so nothing is announced
	run   func(ctx context.Context, progress func(float64)) error
	// progress returns the event that tells how much is done.
	progress func(done float64) logs.Event
}

// build runs one, shows its progress, and returns how long it took.
func (w *worker) build(ctx context.Context, b build) (_ time.Duration, err error) {
	// Announced before the card's turn, so that the waits for a slow observer do not add up.
	if !b.kept {
		ended := w.announceBuild(ctx, b.epoch)
		defer func() { ended(err) }()
	}
	if w.buildsSerially() {
		select {
		case w.miner.building <- struct{}{}:
			defer func() { <-w.miner.building }()
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
	began := time.Now()
	logged := began
	err = watch(ctx, &w.calls, task{b.name, setupTimeout, func(ctx context.Context, h *heartbeat) error {
		return b.run(ctx, func(done float64) {
			h.beat()
			w.update(func() {
				w.progress = done
				if time.Since(logged) >= progressEvery {
					logged = time.Now()
					logs.Send(w.log, b.progress(done))
				}
			})
		})
	}})
	return time.Since(began), err
}

func (w *worker) buildsSerially() bool { return w.miner.settings().SerialDAG && w.info.GPU }

// prepare builds the dataset of the epoch to come, while the lanes search.
func (w *worker) prepare(ctx context.Context, h *heartbeat, epoch *epoch) error {
	// This may take as long as it likes, but must stop when told to.
	h.suspend()
	defer context.AfterFunc(ctx, h.beat)()

	// While a pool alternates epochs, the room is needed for the other one.
	if await(ctx.Done(), max(lookaheadDelay, w.miner.epochs.untilSteady())) {
		return nil
	}
	next := w.miner.epochs.lookAhead(epoch)
	if next == nil || w.buildsSerially() {
		return nil
	}
	dataset, err := next.wait(ctx)
	if err == nil {
		ended := w.announceBuild(ctx, next.epoch.Number)
		err = w.engine.Prepare(ctx, dataset)
		ended(err)
		w.prepared = err == nil
	}
	if errors.Is(err, backends.ErrUnfit) || errors.Is(err, backends.ErrBusy) {
		logs.Send(w.log, event.DatasetNotPrepared{Device: w.info.ID, Err: err})
		return nil
	}
	return unlessCanceled(err)
}
