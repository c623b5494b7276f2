package miner

import (
	"context"
	"errors"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/rig/autotune"
	"github.com/lodeminer/lode/internal/rig/selftest"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/kernels"
)

// open gives the worker an engine that has found the known answer. Its kernel
// is the operator's, or the one that a timing chose, or else is yet to be timed.
func (w *worker) open(ctx context.Context, h *heartbeat) error {
	spec := w.miner.config.Spec
	if w.hardware.Autotune == nil || w.hardware.Options.Kernel != "" {
		return w.openKernel(ctx, w.hardware.Options.Kernel)
	}
	if w.fastest.Load() == nil {
		w.fastest.Store(new(w.hardware.Autotune.Lookup(spec, w.hardware)))
	}
	if fastest := *w.fastest.Load(); fastest != "" {
		err := w.openKernel(ctx, fastest)
		switch {
		case err != nil && w.engine != nil: // the restart will time those that pass
			w.fastest.Store(new(""))
			return err
		case !errors.Is(err, backends.ErrUnfit):
			return err
		}
	}

	engine, err := w.hardware.Open(spec, w.hardware.Options)
	if err != nil {
		return err
	}
	w.engine = engine
	switcher, ok := engine.(autotune.Switcher)
	if !ok {
		return selftest.Prove(ctx, spec, engine)
	}
	w.untimed, err = autotune.Working(ctx, spec, switcher, w.hardware.Kernels(spec), w.log, h.beat)
	if len(w.untimed) == 1 {
		w.keepKernel(nil)
	}
	return err
}

// openKernel leaves the choice to the device if the name is empty.
func (w *worker) openKernel(ctx context.Context, name string) error {
	options := w.hardware.Options
	options.Kernel = name
	engine, err := w.hardware.Open(w.miner.config.Spec, options)
	if err != nil {
		return err
	}
	w.engine = engine
	return selftest.Prove(ctx, w.miner.config.Spec, engine)
}

// timeKernels leaves the engine on its fastest kernel.
func (w *worker) timeKernels(ctx context.Context, dataset *kernels.Dataset) error {
	w.enter(status.Starting)
	return watch(ctx, &w.calls, task{"timing the kernels", setupTimeout, func(ctx context.Context, _ *heartbeat) error {
		timings, err := autotune.Time(ctx, w.miner.config.Spec, w.engine.(autotune.Switcher), w.untimed, dataset)
		if err != nil {
			return err
		}
		timed := event.KernelsTimed{Device: w.info.ID, Chosen: w.engine.Kernel()}
		for _, timing := range timings {
			timed.Rates = append(timed.Rates, event.KernelRate{Kernel: timing.Kernel, Hashrate: timing.HashesPerSecond})
		}
		logs.Send(w.log, timed)
		w.keepKernel(timings)
		return nil
	}})
}

// keepKernel remembers the engine's kernel, for restarts and for later runs.
func (w *worker) keepKernel(timings []autotune.Timing) {
	kernel := w.engine.Kernel()
	w.untimed = nil
	w.fastest.Store(&kernel)
	if err := w.hardware.Autotune.Store(w.miner.config.Spec, w.hardware.Info(), kernel, timings); err != nil {
		w.log.Info("the kernels will be timed again at the next start", "error", err)
	}
}
