package miner

import (
	"context"
	"errors"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/logs"
)

// A device is given up at maxStrikes. A failure is one strike, or more if the
// engine had to be abandoned, which leaks what only a new process gets back.
// Each strike doubles the wait before a restart, and a healthyRun clears them.
const (
	maxStrikes     = 5
	abandonStrikes = 3
	firstBackoff   = time.Second
	healthyRun     = 10 * time.Minute
)

// supervise keeps the device mining until ctx ends or the device is given up.
// Its shares are submitted under feeding.
func (d *device) supervise(ctx, feeding context.Context) {
	for strikes := 0; ; {
		began := time.Now()
		s := &session{device: d, feeding: feeding}
		fault := s.run(ctx)
		if ctx.Err() != nil {
			s.close()
			return
		}
		d.update(func() { d.phase, d.fault, d.lanes = status.Failed, logs.Escape(fault.Error()), nil })
		d.log.Error("device failed", "model", d.info.Model, "error", fault)
		if time.Since(began) >= healthyRun {
			strikes = 0
		}

		var retry bool
		switch freed := s.close(); {
		case !freed:
			strikes += abandonStrikes
			retry = d.backOff(ctx, fault, strikes)
		case errors.Is(fault, backends.ErrUnfit) && strikes == 0:
			// After a strike, a card may lack memory only because of that failure.
			retry = d.sitOut(ctx, fault, s.epochOver)
		default:
			strikes++
			retry = d.backOff(ctx, fault, strikes)
		}
		if !retry {
			return
		}
		d.update(func() { d.phase, d.restarts = status.Starting, d.restarts+1 })
	}
}

// backOff waits before a restart, and reports whether there is to be one.
func (d *device) backOff(ctx context.Context, fault error, strikes int) bool {
	if strikes >= maxStrikes || d.miner.config.Trial {
		d.miner.lose(d, fault, false)
		return false
	}
	wait := firstBackoff << (strikes - 1)
	d.log.Info("restarting device", "in", wait)
	return !await(ctx.Done(), wait)
}

// sitOut retires an unfit device, and reports whether it is to be tried again.
// If it got as far as an epoch's dataset, it is, on the next: that may fit.
func (d *device) sitOut(ctx context.Context, fault error, epochOver <-chan struct{}) bool {
	d.miner.lose(d, fault, true)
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
