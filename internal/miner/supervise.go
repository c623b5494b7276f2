package miner

import (
	"context"
	"errors"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/logs"
)

// A device is given up at maxFailures. A failure is one strike, or more if the
// engine had to be abandoned, which leaks what only a new process gets back.
// Each strike doubles the wait before a restart, and a healthyRun clears them.
const (
	maxFailures  = 5
	hangFailures = 3
	firstBackoff = time.Second
	healthyRun   = 10 * time.Minute
)

// supervise keeps the device mining until ctx ends or the device is given up.
// Its shares are submitted under submitting.
func (d *device) supervise(ctx, submitting context.Context) {
	for failures := 0; ; {
		began := time.Now()
		w := &worker{device: d, submitting: submitting}
		fault := w.run(ctx)
		if ctx.Err() != nil {
			w.close()
			return
		}
		d.update(func() { d.phase, d.fault, d.lanes = status.Failed, logs.Escape(fault.Error()), nil })
		d.log.Error("device failed", "model", d.info.Model, "error", fault)
		if time.Since(began) >= healthyRun {
			failures = 0
		}

		var retry bool
		switch freed := w.close(); {
		case !freed:
			failures += hangFailures
			retry = d.backOff(ctx, fault, failures)
		case errors.Is(fault, backends.ErrUnfit) && failures == 0:
			// After a strike, a card may lack memory only because of that failure.
			retry = d.skipEpoch(ctx, fault, w.epochOver)
		default:
			failures++
			retry = d.backOff(ctx, fault, failures)
		}
		if !retry {
			return
		}
		d.update(func() { d.phase, d.restarts = status.Starting, d.restarts+1 })
	}
}

// backOff waits before a restart, and reports whether there is to be one.
func (d *device) backOff(ctx context.Context, fault error, failures int) bool {
	if failures >= maxFailures || d.miner.config.Benchmark {
		d.miner.retire(d, fault, false)
		return false
	}
	wait := firstBackoff << (failures - 1)
	d.log.Info("restarting device", "in", wait)
	return !await(ctx.Done(), wait)
}

// skipEpoch retires an unfit device, and reports whether it is to be tried again.
// If it got as far as an epoch's dataset, it is, on the next: that may fit.
func (d *device) skipEpoch(ctx context.Context, fault error, epochOver <-chan struct{}) bool {
	d.miner.retire(d, fault, true)
	if epochOver == nil {
		return false
	}
	select {
	case <-epochOver:
		d.retired.Store(false)
		return true
	case <-ctx.Done():
		return false
	}
}
