package web

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/lodeminer/lode/internal/status"
)

const (
	sampleInterval = 2 * time.Second
	maxSamples     = int(15 * time.Minute / sampleInterval)
)

// A history keeps the recent rates, so that the page opens on a full chart.
type history struct {
	mu      sync.Mutex
	samples []sample
}

// A sample has those fields of a [report] that the chart draws.
type sample struct {
	Uptime         float64 `json:"uptime_seconds"`
	Hashrate       float64 `json:"hashes_per_second"`
	AcceptedHashes float64 `json:"accepted_hashes"`
}

func (h *history) record(ctx context.Context, miner status.Miner) {
	ticker := time.NewTicker(sampleInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			h.add(miner.Snapshot())
		case <-ctx.Done():
			return
		}
	}
}

func (h *history) add(snapshot status.Snapshot) {
	total := snapshot.Total()
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.samples) == maxSamples {
		h.samples = slices.Delete(h.samples, 0, 1)
	}
	h.samples = append(h.samples, sample{snapshot.Uptime().Seconds(), total.Hashrate, total.AcceptedHashes})
}

func (h *history) recent() []sample {
	h.mu.Lock()
	defer h.mu.Unlock()
	return append([]sample{}, h.samples...)
}
