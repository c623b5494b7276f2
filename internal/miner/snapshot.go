package miner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/logs"
)

// Snapshot implements [status.Rig].
func (m *Miner) Snapshot() status.Snapshot {
	snapshot := status.Snapshot{
		Version:   m.config.Version,
		Algorithm: m.config.Spec.Name,
		Started:   m.history.started,
		Taken:     time.Now(),

		DifficultyHashes: status.DifficultyHashes(m.config.Spec.Rules),
	}
	if ended := m.ended.Load(); ended != nil {
		snapshot.Ended = *ended
	}
	devices := m.devices()
	snapshot.Miners = m.history.miners(snapshot.Algorithm, snapshot.Taken)
	own := &snapshot.Miners[0]
	for _, d := range devices {
		device, work := d.describe(snapshot.Taken), own.Devices[d.info.ID]
		device.Hashes, device.AcceptedHashes, device.Shares = work.Hashes, work.AcceptedHashes, work.Shares
		work.Hashrate = device.Hashrate
		own.Devices[device.ID] = work
		snapshot.Devices = append(snapshot.Devices, device)
		snapshot.Report(d.problems.List()...)
	}
	if first := m.firstSearch.Load(); first != nil {
		own.MeanRate = sample{cmp.Or(snapshot.Ended, snapshot.Taken), max(own.Total().Hashes, first.hashes)}.rateSince(*first)
	}
	m.shares.describe(&snapshot)
	if cache := m.epochs.current().cache; cache != nil {
		snapshot.Epoch = new(cache.epoch.Number)
	}
	if m.config.Events != nil {
		snapshot.Events = m.config.Events()
	}
	m.config.Source.Describe(&snapshot)
	snapshot.Report(m.problems.List()...)
	snapshot.Report(m.config.Problems.List()...)
	snapshot.Assess()
	return snapshot
}

// SetPaused implements [status.Rig].
func (m *Miner) SetPaused(id string, paused bool) error {
	devices := m.devices()
	var ids []string
	for _, d := range devices {
		ids = append(ids, d.info.ID)
	}
	if i := slices.IndexFunc(ids, func(known string) bool { return strings.EqualFold(id, known) }); i >= 0 {
		id = ids[i]
	} else if id != "" {
		return fmt.Errorf("there is no device %.64q; the devices are %s", id, strings.Join(ids, ", "))
	}

	m.history.setPaused(id, paused)
	for _, d := range m.devices() {
		switch changed := d.followOperator(); {
		case changed && paused:
			logs.Send(d.log, event.DevicePaused{Device: d.info.ID})
		case changed:
			logs.Send(d.log, event.DeviceResumed{Device: d.info.ID})
		}
	}
	return nil
}

// Hashrate implements [source.Sink].
func (m *Miner) Hashrate() float64 {
	var total float64
	now := time.Now()
	for _, d := range m.devices() {
		total += d.describe(now).Hashrate
	}
	return total
}

// Stopwatch returns a function that gives each device's mean rate since this
// call. Like the live rate, it counts whole batches and the time that they took.
func (m *Miner) Stopwatch() (rates func() []float64) {
	devices := m.devices()
	starts := make([]sample, len(devices))
	for i, d := range devices {
		starts[i] = d.meter.latest(time.Now())
	}
	return func() []float64 {
		rates := make([]float64, len(starts))
		for i, d := range devices {
			rates[i] = d.meter.latest(time.Now()).rateSince(starts[i])
		}
		return rates
	}
}
