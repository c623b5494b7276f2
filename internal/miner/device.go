package miner

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/work"
)

// A device is what the miner knows of a card or a processor, across restarts.
type device struct {
	miner    *Miner
	hardware Device
	info     backends.Info
	log      *slog.Logger

	listed   scope // ends when new settings remove or replace it
	problems problems
	wasDown  time.Time // when the monitor last saw it not working

	counts *deviceCounts
	meter  meter
	// fastest is the kernel that a timing chose: nil before the cache has been
	// asked, and empty while there is none.
	fastest atomic.Pointer[string]

	mu       sync.Mutex
	phase    status.State // Idle stands for Mining too: the lanes know which
	kernel   string
	lanes    []*lane
	progress float64
	light    lightEngine // nil unless the engine can mine from the cache
	fault    string
	opened   bool // at least once
	outage   outage

	paused, coreHot, memoryHot bool      // the reasons to rest
	restScope                  scope     // ends when a reason to rest is set or cleared
	ready                      time.Time // since when it has been free to take jobs
	job                        *work.Job // the last that it started on

	sensors status.Sensors
	sensed  time.Time
}

func newDevice(m *Miner, hardware Device) *device {
	info := hardware.Info()
	log := m.log.With("device", info.ID)
	hardware.Options.Log = log
	return &device{miner: m, hardware: hardware, info: info, log: log,
		listed: newScope(), counts: m.shares.countsOf(info.ID), phase: status.Starting, restScope: newScope()}
}

// update makes a change under the device's lock.
func (d *device) update(change func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change()
}

func (d *device) resting() bool { return d.paused || d.coreHot || d.memoryHot }

func (d *device) isPaused() (paused bool) {
	d.update(func() { paused = d.paused })
	return paused
}

func (d *device) hasOpened() (opened bool) {
	d.update(func() { opened = d.opened })
	return opened
}

func (d *device) subject() status.Subject {
	return status.Subject{Kind: status.OfDevice, Name: d.info.ID}
}

// raise makes a problem the device's.
func (d *device) raise(problem status.Problem) {
	problem.Subject = d.subject()
	d.problems.Raise(problem)
}

func (d *device) clear(codes ...status.Code) {
	for _, code := range codes {
		d.problems.Clear(code, d.subject())
	}
}

// fail shows why the device has stopped. It is logged unless it only repeats
// the reason for which the device is already waiting.
func (d *device) fail(err error) {
	problem := deviceFailure(err)
	problem.Subject = d.subject()
	waiting := errors.Is(err, backends.ErrBusy) || errors.Is(err, backends.ErrDriver)
	if !waiting || !slices.ContainsFunc(d.problems.List(), problem.Same) {
		logs.Send(d.log, event.DeviceFailed{Device: d.info.ID, Model: d.info.Model, Err: err})
	}
	d.update(func() { d.phase, d.fault = status.Failed, logs.Escape(err.Error()) })
	d.forgetEngine()
	d.raise(problem)
	d.clear(slices.DeleteFunc(slices.Clone(failureCodes), func(code status.Code) bool { return code == problem.Code })...)
}

// forgetEngine lets the memory of an engine that has stopped be collected.
func (d *device) forgetEngine() { d.update(func() { d.lanes, d.light = nil, nil }) }

// setRest sets or clears one of the reasons for the device to rest, and reports
// whether that changed it.
func (d *device) setRest(reason *bool, on bool) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if *reason == on {
		return false
	}
	*reason = on
	d.restScope.end()
	d.restScope, d.ready = newScope(), time.Now()
	return true
}

// followOperator pauses or resumes the device as the operator last asked, and
// reports whether that changed it.
func (d *device) followOperator() bool {
	return d.setRest(&d.paused, d.miner.history.isPaused(d.info.ID))
}

// mayMine returns whether the device may work, and a context that lasts as long
// as the answer.
func (d *device) mayMine() (context.Context, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.restScope, !d.resting()
}

// begin notes that a lane starts on a job, which lasts as long as current. For
// the device's first lane to do so, it tells the source how long that took.
func (d *device) begin(current context.Context, job *work.Job) {
	d.mu.Lock()
	first := job != d.job && current.Err() == nil
	if first {
		d.job = job
	}
	ready := d.ready
	d.mu.Unlock()

	if first {
		now := time.Now()
		if d.miner.firstSearch.Load() == nil {
			d.miner.firstSearch.CompareAndSwap(nil, &sample{now, d.miner.shares.hashes()})
		}
		d.miner.config.Source.Switched(job, min(now.Sub(job.Received), now.Sub(ready)))
	}
}

// state needs the lock, like hashrate.
func (d *device) state() status.State {
	switch {
	case d.phase == status.Failed:
		return status.Failed
	case d.paused:
		return status.Paused
	case d.resting():
		return status.TooHot
	case d.phase != status.Idle:
		return d.phase
	}
	for _, l := range d.lanes {
		if l.working.Load() {
			return status.Mining
		}
	}
	return status.Idle
}

func (d *device) hashrate(now time.Time) float64 {
	if d.state() != status.Mining {
		return 0
	}
	return d.meter.rate(now)
}

func (d *device) describe(now time.Time) status.Device {
	d.mu.Lock()
	defer d.mu.Unlock()
	described := status.Device{
		ID:       d.info.ID,
		Backend:  d.info.Backend,
		Model:    d.info.Model,
		PCI:      d.info.PCI,
		Kernel:   d.kernel,
		State:    d.state(),
		Fault:    d.fault,
		Restarts: d.counts.restarts.Load(),
		Hashrate: d.hashrate(now),
	}
	if described.State == status.BuildingDAG {
		described.Progress = d.progress
	}
	if described.State == status.Mining && d.light != nil {
		described.Light, described.Filling, described.Progress = d.light.Light()
	}
	if now.Sub(d.sensed) < sensorLife {
		described.Sensors = d.sensors
	}
	return described
}
