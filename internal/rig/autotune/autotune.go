// Package autotune finds a card's fastest kernel by timing them all, and
// remembers it. A card's reported features do not tell: mining cards throttle
// some instructions that their drivers list like any other.
package autotune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/rig/selftest"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

const (
	// clockRamp lets an idle card raise its clocks before the first kernel is timed.
	clockRamp = 150 * time.Millisecond
	// The kernels share the budget, up to maxSlice each. The first quarter of a
	// slice is not counted, as the launches are still growing then.
	budget   = 1200 * time.Millisecond
	maxSlice = 400 * time.Millisecond
	// margin is how much faster a kernel must be than one listed before it.
	// Timings this short do not show less.
	margin = 1.01
)

// A Switcher is an engine that can change its kernel and keep its dataset.
type Switcher interface {
	backends.Engine
	// SwitchKernel fails with [backends.ErrUnfit], and changes nothing, if the
	// kernel does not load. No lane may be searching.
	SwitchKernel(name string) error
}

// A Timing is a kernel's measured rate.
type Timing struct {
	Kernel          string  `json:"kernel"`
	HashesPerSecond float64 `json:"hashes_per_second"`
}

// Working returns those of the named kernels that load and find the known
// answer, and leaves the engine on the first of them. If there is none, it
// returns the first one's error. It calls progress before each kernel, since a
// driver may take long to compile one.
func Working(ctx context.Context, spec *kernels.Spec, engine Switcher, names []string, log *slog.Logger, progress func()) ([]string, error) {
	var working []string
	var first error
	for _, name := range names {
		progress()
		err := engine.SwitchKernel(name)
		if err == nil {
			err = selftest.Prove(ctx, spec, engine)
		}
		switch {
		case err == nil:
			working = append(working, name)
		case ctx.Err() != nil, errors.Is(err, backends.ErrBusy), errors.Is(err, backends.ErrSticky):
			return nil, err // this says nothing about the kernel
		case errors.Is(err, backends.ErrUnfit):
			log.Debug("kernel does not load", "kernel", name, "error", err)
		default:
			log.Warn("kernel fails its check", "kernel", name, "error", err)
			first = cmp.Or(first, err)
		}
	}
	if len(working) == 0 {
		return nil, cmp.Or(first, fmt.Errorf("%w: none of its kernels loads", backends.ErrUnfit))
	}
	return working, engine.SwitchKernel(working[0])
}

// Time measures the named kernels on the dataset that is loaded, and leaves the
// engine on the fastest. It takes the real dataset, since one that fits in the
// card's caches would rank the kernels otherwise.
func Time(ctx context.Context, spec *kernels.Spec, engine Switcher, names []string, dataset *kernels.Dataset) ([]Timing, error) {
	job, err := spec.Rules.SampleJob(0)
	if err != nil {
		return nil, err
	}
	s := searcher{engine: engine, manager: work.NewManager(), job: job, dataset: dataset}
	s.manager.Set(job)
	if _, err := s.rate(ctx, clockRamp); err != nil {
		return nil, err
	}

	slice := min(budget/time.Duration(len(names)), maxSlice)
	var timings []Timing
	var fastest Timing
	for _, name := range names {
		rate, err := s.timeKernel(ctx, name, slice)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		timings = append(timings, Timing{name, rate})
		if rate >= margin*fastest.HashesPerSecond {
			fastest = Timing{name, rate}
		}
	}
	return timings, engine.SwitchKernel(fastest.Kernel)
}

// A searcher drives an engine as mining does, on a made-up job.
type searcher struct {
	engine  Switcher
	manager *work.Manager
	job     *work.Job
	dataset *kernels.Dataset
}

func (s searcher) timeKernel(ctx context.Context, name string, slice time.Duration) (float64, error) {
	if err := s.engine.SwitchKernel(name); err != nil {
		return 0, err
	}
	if _, err := s.rate(ctx, slice/4); err != nil {
		return 0, err
	}
	return s.rate(ctx, slice*3/4)
}

// rate keeps every lane searching for a time. The card is idle before and
// after, so the hashes that it counts are all that the time held.
func (s searcher) rate(ctx context.Context, duration time.Duration) (float64, error) {
	timed, cancel := context.WithTimeout(ctx, duration)
	defer cancel()
	began := time.Now()
	var hashes atomic.Uint64
	var running sync.WaitGroup
	lanes := s.engine.Lanes()
	errs := make([]error, len(lanes))
	for i, lane := range lanes {
		running.Go(func() { errs[i] = s.search(timed, lane, &hashes) })
	}
	running.Wait()
	return float64(hashes.Load()) / time.Since(began).Seconds(), cmp.Or(cmp.Or(errs...), ctx.Err())
}

func (s searcher) search(ctx context.Context, lane backends.Lane, hashes *atomic.Uint64) error {
	for ctx.Err() == nil {
		batch, ok := s.manager.Take(s.job, lane.Appetite())
		if !ok {
			return errors.New("the made-up job ran out of nonces")
		}
		_, searched, err := lane.Search(ctx, kernels.Puzzle{Message: batch.Template.Message, Dataset: s.dataset}, batch.Nonces, nil)
		if err != nil {
			return err
		}
		hashes.Add(searched)
	}
	return nil
}
