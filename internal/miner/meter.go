package miner

import (
	"sync"
	"time"

	"github.com/lodeminer/lode/internal/host/freeze"
)

const (
	// The rate is that of the last rateWindow, give or take a sampleEvery.
	rateWindow  = 5 * time.Second
	sampleEvery = 500 * time.Millisecond
	// overdue is how much longer than the last batch a batch may take before the wait
	// lowers the rate.
	overdue = time.Second
)

// A sample is a device's count of hashes at the end of a batch.
type sample struct {
	at     time.Time
	hashes uint64
}

// rateSince returns the hashes per second between two samples.
func (m sample) rateSince(earlier sample) float64 {
	if !m.at.After(earlier.at) {
		return 0
	}
	return float64(m.hashes-earlier.hashes) / m.at.Sub(earlier.at).Seconds()
}

// A meter measures a device's rate. It measures from the end of one batch to
// the end of another, so the size of the batches does not show in the result.
// The lanes share one meter: a card's lanes take turns, so none has a rate of its own.
type meter struct {
	mu        sync.Mutex
	last      sample
	batchTime time.Duration                      // the time that the last batch took
	samples   [rateWindow/sampleEvery + 1]sample // newest first
}

// resume starts afresh after a long rest. A short rest counts against the rate.
func (m *meter) resume(now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if now.Sub(m.last.at) > overdue {
		m.restart(now)
	}
}

func (m *meter) restart(now time.Time) {
	m.last.at = now
	for i := range m.samples {
		m.samples[i] = m.last
	}
}

func (m *meter) add(now time.Time, hashes uint64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.last.hashes += hashes
	// The watchdog allows no batch this long, so the process was frozen. Counting
	// that time would give a rate near 0, and make the difficulty seem too high.
	if freeze.Between(m.last.at, now, SearchTimeout) {
		m.restart(now)
		return
	}
	m.last.at, m.batchTime = now, now.Sub(m.last.at)
	if now.Sub(m.samples[0].at) >= sampleEvery {
		copy(m.samples[1:], m.samples[:])
		m.samples[0] = m.last
	}
}

// latest returns the last sample, moved on by as long as the next batch is overdue.
func (m *meter) latest(now time.Time) sample {
	m.mu.Lock()
	defer m.mu.Unlock()
	if late := now.Add(-m.batchTime - overdue); late.After(m.last.at) {
		return sample{late, m.last.hashes}
	}
	return m.last
}

func (m *meter) rate(now time.Time) float64 {
	to := m.latest(now)
	m.mu.Lock()
	defer m.mu.Unlock()
	from := m.last
	for i := 0; i < len(m.samples) && to.at.Sub(from.at) < rateWindow; i++ {
		from = m.samples[i]
	}
	return to.rateSince(from)
}
