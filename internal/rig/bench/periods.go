package bench

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/miner"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

const (
	// periodTime is how long each period is mined. Their programs differ in speed
	// by a tenth, so a fair figure takes several.
	periodTime = 500 * time.Millisecond
	// heatTime is the whole warm-up of an algorithm with periods. It takes a card to
	// its power limit, and the clock takes that long to settle there.
	heatTime = 2 * time.Second
	// maxPrecompile bounds the wait before a long benchmark.
	maxPrecompile = 120
)

func (c Config) hasPeriods() bool { return c.Spec.Rules.PeriodLength > 0 }

// firstJob returns the job of the warm-up.
func (c Config) firstJob() (*work.Job, error) {
	// A card always has period 0, so a job in that period would set off no compiling.
	return c.Spec.Rules.SampleJob(max(c.Height, c.Spec.Rules.PeriodLength))
}

// withPrecompile returns a copy of the devices, which compile their periods before
// the measurement. A pool's periods last a minute or more, so mining hides that time.
func withPrecompile(config Config) []miner.Device {
	devices := slices.Clone(config.Devices)
	if config.hasPeriods() {
		for i := range devices {
			devices[i].Device = precompiling{devices[i].Device, min(int(config.Duration/periodTime)+2, maxPrecompile)}
		}
	}
	return devices
}

// A Precompiler is an engine that compiles a program for each period, as a card's does.
type Precompiler interface {
	// Precompile has the next search wait until count periods are compiled, from
	// its own on, and keeps them all loaded. No lane may be searching.
	Precompile(count int) error
}

// precompiling is a device whose engines are told to precompile as they are opened.
type precompiling struct {
	backends.Device
	count int
}

func (d precompiling) Open(spec *kernels.Spec, options backends.Options) (backends.Engine, error) {
	engine, err := d.Device.Open(spec, options)
	if compiler, ok := engine.(Precompiler); ok {
		if err := compiler.Precompile(d.count); err != nil {
			return nil, errors.Join(err, engine.Close())
		}
	}
	return engine, err
}

// lastWarmUp is the second of the two.
func (b benchmark) lastWarmUp() time.Duration {
	if b.hasPeriods() {
		return heatTime - warmUp
	}
	return warmUp
}

// startPeriods takes the jobs through one period after another, up to the largest height.
func (b benchmark) startPeriods(ctx context.Context) (stop func()) {
	if !b.hasPeriods() {
		return func() {}
	}
	ctx, cancel := context.WithTimeout(ctx, b.Duration-time.Millisecond)
	var running sync.WaitGroup
	running.Go(func() {
		next := time.Now()
		for height := b.Height; ctx.Err() == nil; height += b.Spec.Rules.PeriodLength {
			if job, err := b.Spec.Rules.SampleJob(height); err == nil {
				b.source.set(*job)
			}
			next = next.Add(periodTime)
			sleep(ctx, time.Until(next))
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}
