package miner

import (
	"context"
	"slices"
	"sync"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/rig/autotune"
	"github.com/lodeminer/lode/internal/status"
)

// Settings are the part of a [Config] that can change while the miner runs.
type Settings struct {
	Devices []Device // at least one

	// ContinueOnFailure is whether to mine on without a device that cannot be recovered.
	ContinueOnFailure bool
	Heat              map[string]HeatLimits // by device ID
	// SerialDAG lets only one card build a dataset at a time, and none ahead of time.
	SerialDAG bool
}

// HeatLimits are a card's, in Celsius.
type HeatLimits struct {
	// The card rests from when it reaches Stop until it has cooled to Start. With
	// a Stop of 0 it never does; Start defaults to 10 below it.
	Stop, Start float64
	// StopMemory is the same for its memory, which must cool by 10.
	StopMemory float64
}

// A Device is one to mine on, with its settings.
type Device struct {
	backends.Device
	Options backends.Options
	// Autotune, if not nil, has the kernel chosen by timing, unless Options names one.
	Autotune *autotune.Cache
}

// A lineup is the settings in force, and the devices that they made. It never changes.
type lineup struct {
	Settings
	devices []*device
	// replaced is closed when another takes its place.
	replaced chan struct{}
}

// Configure takes new settings. A device whose options are the same keeps
// hashing; any other is closed, and opened again if it is still listed. Calls
// must not overlap.
func (m *Miner) Configure(settings Settings) {
	old, next := m.lineup.Load(), &lineup{Settings: settings, replaced: make(chan struct{})}
	kept := false
	for _, hardware := range settings.Devices {
		if i := slices.IndexFunc(old.devices, func(d *device) bool { return d.is(hardware) }); i >= 0 {
			next.devices, kept = append(next.devices, old.devices[i]), true
		} else {
			next.devices = append(next.devices, newDevice(m, hardware))
		}
	}
	for _, d := range old.devices {
		if !slices.Contains(next.devices, d) {
			d.listed.end()
		}
	}
	if !kept {
		m.proven.Store(false)
	}
	m.lineup.Store(next)
	close(old.replaced)
}

func (m *Miner) devices() []*device { return m.lineup.Load().devices }

func (m *Miner) settings() *Settings { return &m.lineup.Load().Settings }

// is reports whether the device is this hardware, with these options.
func (d *device) is(hardware Device) bool {
	hardware.Options.Log = d.log
	return hardware.Info() == d.info && hardware.Options == d.hardware.Options
}

// runDevices runs each device for as long as it is listed, until mining ends.
func (m *Miner) runDevices(mining, submitting context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	var started []*device
	for mining.Err() == nil {
		lineup := m.lineup.Load()
		m.announceStart(mining, lineup.devices, started)
		for _, d := range lineup.devices {
			if !slices.Contains(started, d) {
				running.Go(func() { d.run(mining, submitting) })
			}
		}
		started = lineup.devices
		select {
		case <-lineup.replaced:
		case <-mining.Done():
		}
	}
}

// run guards and supervises the device, once its last supervisor has closed it.
func (d *device) run(mining, submitting context.Context) {
	ctx, cancel := mergeContexts(mining, d.listed)
	defer cancel()
	d.followOperator()
	slot := d.miner.history.slotOf(d.info.ID)
	guard := newGuard(d, slot)
	var guarding sync.WaitGroup
	defer guarding.Wait()
	guarding.Go(func() { guard.run(ctx) })

	select {
	case slot.inUse <- struct{}{}:
		defer func() { <-slot.inUse }()
		(&supervisor{device: d}).run(ctx, submitting)
	case <-ctx.Done():
	}
}

// Proven reports whether a device has been ready to search since the miner
// began, or since new settings last replaced every device.
func (m *Miner) Proven() bool { return m.proven.Load() }

// Starting reports whether the miner is not yet proven, and a device is working
// on that. One that rests, or waits for a first job, is not.
func (m *Miner) Starting() bool {
	job, _ := m.manager.Job()
	return !m.Proven() && slices.ContainsFunc(m.devices(), func(d *device) (starting bool) {
		d.update(func() { starting = d.phase != status.Idle || job != nil && !d.resting() })
		return starting
	})
}
