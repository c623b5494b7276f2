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
func (s *session) load(ctx context.Context, cache *cache) error {
	if s.loaded != nil && s.loaded == cache.ready() {
		return nil
	}
	s.loaded, s.prepared = nil, false
	s.update(func() { s.phase, s.progress = status.BuildingDAG, 0 })
	dataset, err := cache.wait(ctx)
	if err == nil {
		err = watch(ctx, &s.calls, task{"loading the dataset", setupPatience, func(ctx context.Context, p *pulse) error {
			return s.build(ctx, p, dataset)
		}})
	}
	if err != nil {
		return err
	}
	s.loaded = dataset
	kernel := s.engine.Kernel()
	s.update(func() { s.phase, s.kernel = status.Idle, kernel })
	return nil
}

// unload makes the engine let go of an epoch that is over, by giving it the known
// answer's tiny dataset. Otherwise a third cache would stay in memory.
func (s *session) unload(ctx context.Context) error {
	select {
	case <-s.epochOver:
	default:
		return nil
	}
	s.loaded, s.prepared, s.epochOver = nil, false, nil
	return watch(ctx, &s.calls, task{"freeing the dataset", setupPatience, func(ctx context.Context, _ *pulse) error {
		return s.engine.Load(ctx, s.miner.config.Spec.Known().Dataset, func(float64) {})
	}})
}

func (s *session) build(ctx context.Context, p *pulse, dataset *kernels.Dataset) error {
	log := s.log.With("epoch", dataset.Epoch, "size", logs.Bytes(dataset.Bytes()))
	log.Info("loading dataset")
	began := time.Now()
	logged := began
	err := s.engine.Load(ctx, dataset, func(done float64) {
		p.beat()
		s.update(func() {
			s.progress = done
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
func (s *session) prepare(ctx context.Context, p *pulse, epoch *epoch) error {
	// This may take as long as it likes, but must stop when told to.
	p.excuse()
	defer context.AfterFunc(ctx, p.beat)()

	if await(ctx.Done(), lookaheadDelay) {
		return nil
	}
	epoch.lookAhead()
	dataset, err := epoch.next.wait(ctx)
	if err == nil {
		err = s.engine.Prepare(ctx, dataset)
		s.prepared = err == nil
	}
	if errors.Is(err, backends.ErrUnfit) {
		s.log.Warn("next dataset not prepared", "error", err)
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
