package miner

import (
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/stratum"
)

const (
	recentShares = 50
	// maxReason is how many characters are kept of a pool's words.
	maxReason = 200
)

// shareStats count the work done on one algorithm, and log what became of its shares.
type shareStats struct {
	algorithm string
	log       *slog.Logger

	mu       sync.Mutex
	devices  map[string]*deviceCounts // by device
	best     float64
	credited uint64 // all devices' hashes, as of the last accepted share
	recent   []status.Share
	totals   status.Shares // over all devices
}

type deviceCounts struct {
	hashes, restarts atomic.Uint64

	// These are under the lock of the shareStats.
	shares         status.Shares
	acceptedHashes float64
}

func newShareStats(algorithm string, log *slog.Logger) *shareStats {
	return &shareStats{algorithm: algorithm, log: log, devices: make(map[string]*deviceCounts), totals: make(status.Shares)}
}

func (s *shareStats) of(device string) *deviceCounts {
	if s.devices[device] == nil {
		s.devices[device] = &deviceCounts{shares: make(status.Shares)}
	}
	return s.devices[device]
}

func (s *shareStats) countsOf(device string) *deviceCounts {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.of(device)
}

func (s *shareStats) hashes() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sumHashes()
}

func (s *shareStats) sumHashes() (total uint64) {
	for _, counts := range s.devices {
		total += counts.hashes.Load()
	}
	return total
}

// record counts the verdict on a share that meets a difficulty.
func (s *shareStats) record(result status.Result, verdict stratum.Verdict, difficulty logs.Difficulty) {
	share := status.Share{
		Time:       time.Now(),
		Device:     verdict.Share.Device,
		Result:     result,
		Reason:     logs.Escape(fmt.Sprintf("%.*s", maxReason, verdict.Reason)),
		Difficulty: difficulty.Value,
		Latency:    verdict.Latency,
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	counts := s.of(share.Device)
	counts.shares[share.Result]++
	if share.Result == status.Accepted {
		counts.acceptedHashes += verdict.Share.Template.Job.Target.Hashes()
		s.credited = s.sumHashes()
	}
	s.best = max(s.best, difficulty.Value)
	s.recent = append(s.recent[max(len(s.recent)+1-recentShares, 0):], share)

	s.totals[share.Result]++
	// The lock keeps the totals in order. Logging never waits for an output.
	logs.Send(s.log, event.Share{
		ShareKind: event.ShareKind{Algorithm: s.algorithm, Result: share.Result, Solo: verdict.Share.Template.Job.Solo},
		Device:    share.Device, Difficulty: difficulty, Total: s.totals[share.Result], Latency: share.Latency, Reason: share.Reason,
	})
}

// describe fills in the shares of a snapshot of this algorithm.
func (s *shareStats) describe(snapshot *status.Snapshot) {
	s.mu.Lock()
	defer s.mu.Unlock()
	snapshot.BestShare, snapshot.RecentShares = s.best, slices.Clone(s.recent)
	snapshot.Uncredited = s.sumHashes() - s.credited
}

// work returns each device's counts, without a rate.
func (s *shareStats) work() map[string]status.Work {
	s.mu.Lock()
	defer s.mu.Unlock()
	work := make(map[string]status.Work)
	for id, counts := range s.devices {
		work[id] = status.Work{Hashes: counts.hashes.Load(), AcceptedHashes: counts.acceptedHashes, Shares: maps.Clone(counts.shares)}
	}
	return work
}
