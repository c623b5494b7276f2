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
	setupPatience  = 2 * time.Minute // a driver may be compiling kernels
	searchPatience = 15 * time.Second
	closePatience  = 5 * time.Second
)

// A session is a device's life from one opening to the closing that follows.
type session struct {
	*device
	feeding context.Context
	calls   sync.WaitGroup // every goroutine that may be inside the engine

	engine backends.Engine
	crew   []*lane
	trust  trust

	loaded   *kernels.Dataset
	prepared bool // for the epoch after loaded's
	// epochOver ends the epoch of the last dataset that it was asked to load.
	epochOver <-chan struct{}
}

// run mines until ctx ends or the device fails.
func (s *session) run(ctx context.Context) error {
	if err := watch(ctx, &s.calls, task{"starting", setupPatience, s.open}); err != nil {
		return err
	}
	for _, searcher := range s.engine.Lanes() {
		s.crew = append(s.crew, &lane{session: s, searcher: searcher})
	}
	kernel := s.engine.Kernel()
	s.update(func() { s.phase, s.kernel, s.lanes, s.ready = status.Idle, kernel, s.crew, time.Now() })
	s.log.Info("device ready", "model", s.info.Model, "kernel", kernel, "lanes", len(s.crew))

	for ctx.Err() == nil {
		if err := s.shift(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) open(ctx context.Context, _ *pulse) error {
	spec := s.miner.config.Spec
	engine, err := s.hardware.Open(spec, s.hardware.Options)
	if err != nil {
		return err
	}
	s.engine = engine
	return selftest.Prove(ctx, spec, engine)
}

// close frees the device once every call has returned, and reports whether it
// did. If a call hangs, the engine is abandoned until that call returns.
func (s *session) close() bool {
	closing := task{"closing", closePatience, func(context.Context, *pulse) error {
		s.calls.Wait()
		if s.engine == nil {
			return nil
		}
		return s.engine.Close()
	}}
	err := watch(context.Background(), new(sync.WaitGroup), closing)
	if err != nil {
		s.log.Warn("device abandoned", "error", err)
	}
	return err == nil
}

// shift mines, or rests, until the epoch changes or the device is held or let go.
func (s *session) shift(ctx context.Context) error {
	turn, allowed := s.permit()
	epoch := s.miner.epochs.current()
	ctx, endTurn := either(ctx, turn)
	defer endTurn()
	ctx, endEpoch := either(epoch, ctx)
	defer endEpoch()

	if epoch.cache != nil && (!allowed || epoch.cache.ready() == nil) {
		if err := s.unload(ctx); err != nil {
			return unlessCanceled(err)
		}
	}
	if hasDatasets := s.miner.config.Spec.Datasets != nil; !allowed || hasDatasets && epoch.cache == nil {
		<-ctx.Done()
		return nil
	}
	if epoch.cache != nil {
		s.epochOver = epoch.Done()
		if err := s.load(ctx, epoch.cache); err != nil {
			return unlessCanceled(err)
		}
	}
	return watch(ctx, &s.calls, s.tasks(epoch)...)
}

func (s *session) tasks(epoch *epoch) []task {
	var tasks []task
	dataset := s.loaded
	for _, l := range s.crew {
		tasks = append(tasks, task{"searching", searchPatience, func(ctx context.Context, p *pulse) error {
			return l.mine(ctx, p, dataset)
		}})
	}
	if epoch.next != nil && !s.prepared && !s.miner.config.Trial {
		tasks = append(tasks, task{"preparing the next dataset", searchPatience, func(ctx context.Context, p *pulse) error {
			return s.prepare(ctx, p, epoch)
		}})
	}
	return tasks
}
