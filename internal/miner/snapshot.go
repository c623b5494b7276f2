package miner

import (
	"fmt"
	"strings"
	"time"

	"github.com/lodeminer/lode/internal/status"
)

// Snapshot implements [status.Miner].
func (m *Miner) Snapshot() status.Snapshot {
	snapshot := status.Snapshot{
		Version:   m.config.Version,
		Algorithm: m.config.Spec.Name,
		Started:   m.started,
		Taken:     time.Now(),

		DifficultyHashes: status.DifficultyHashes(m.config.Spec.Rules),
	}
	for _, d := range m.devices {
		snapshot.Devices = append(snapshot.Devices, d.describe(snapshot.Taken))
	}
	m.shares.describe(&snapshot)
	credited := m.credited.Load() // first, so that it cannot be ahead of the hashes
	snapshot.Uncredited = m.hashes() - credited
	if cache := m.epochs.current().cache; cache != nil {
		snapshot.Epoch = new(cache.number)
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

// SetPaused implements [status.Miner].
func (m *Miner) SetPaused(id string, paused bool) error {
	news := "device resumed"
	if paused {
		news = "device paused"
	}
	var others []string
	for _, d := range m.devices {
		if id != "" && !strings.EqualFold(id, d.info.ID) {
			others = append(others, d.info.ID)
		} else if d.setRest(&d.paused, paused) {
			d.log.Info(news)
		}
	}
	if len(others) == len(m.devices) {
		return fmt.Errorf("there is no device %.64q; the devices are %s", id, strings.Join(others, ", "))
	}
	return nil
}

// Hashrate implements [source.Sink].
func (m *Miner) Hashrate() float64 {
	var total float64
	now := time.Now()
	for _, d := range m.devices {
		total += d.describe(now).Hashrate
	}
	return total
}

// Stopwatch returns a function that gives each device's mean rate since this
// call. Like the live rate, it counts whole batches and the time that they took.
func (m *Miner) Stopwatch() (rates func() []float64) {
	starts := make([]sample, len(m.devices))
	for i, d := range m.devices {
		starts[i] = d.meter.latest(time.Now())
	}
	return func() []float64 {
		rates := make([]float64, len(starts))
		for i, d := range m.devices {
			rates[i] = d.meter.latest(time.Now()).rateSince(starts[i])
		}
		return rates
	}
}
