package miner

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/stratum"
)

const (
	recentShares = 50
	// maxReason is how many characters are kept of a pool's words.
	maxReason = 200
	// In one burstPeriod, maxShareLines shares of a result get a line each. The
	// rest share one, as do all in later periods, until they slow down.
	burstPeriod   = 5 * time.Second
	maxShareLines = 10
)

// shareStats count the work done on one algorithm, and log what became of its shares.
type shareStats struct {
	log *slog.Logger

	mu       sync.Mutex
	devices  map[string]*deviceCounts // by device
	best     float64
	credited uint64 // all devices' hashes, as of the last accepted share
	recent   []status.Share
	bursts   map[status.Result]*burst
}

type deviceCounts struct {
	hashes, restarts atomic.Uint64

	// These are under the lock of the shareStats.
	shares         status.Shares
	acceptedHashes float64
}

// A burst is the shares that had one result since the last logBursts.
type burst struct {
	count    int
	fast     bool // the burst before had too many to list
	unlisted int
	latency  time.Duration // summed over the unlisted
	reason   string        // of the last
}

func newShareStats(log *slog.Logger) *shareStats {
	s := &shareStats{log: log, devices: make(map[string]*deviceCounts), bursts: make(map[status.Result]*burst)}
	for _, result := range status.Results {
		s.bursts[result] = new(burst)
	}
	return s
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

	burst := s.bursts[share.Result]
	burst.count++
	if burst.fast || burst.count > maxShareLines {
		burst.unlisted++
		burst.latency += share.Latency
		burst.reason = share.Reason
		return
	}
	attrs := []slog.Attr{slog.String("device", share.Device)}
	if share.Result != status.Invalid {
		attrs = append(attrs, slog.Any("difficulty", difficulty))
	}
	s.logLine("share", share.Result, attrs, share.Latency, share.Reason)
}

// logBursts logs one line for each result whose shares came too fast to list.
func (s *shareStats) logBursts() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, result := range status.Results {
		past := s.bursts[result]
		if past.unlisted > 0 {
			mean := past.latency / time.Duration(past.unlisted)
			s.logLine("shares", result, []slog.Attr{slog.Int("count", past.unlisted)}, mean, past.reason)
		}
		s.bursts[result] = &burst{fast: past.count > maxShareLines}
	}
}

// logLine logs a result, with its count over all devices so far.
func (s *shareStats) logLine(noun string, result status.Result, attrs []slog.Attr, latency time.Duration, reason string) {
	var total uint64
	for _, counts := range s.devices {
		total += counts.shares[result]
	}
	attrs = append(attrs, slog.Uint64("total", total))
	if latency > 0 {
		attrs = append(attrs, slog.Duration("latency", latency))
	}
	if reason != "" {
		attrs = append(attrs, slog.String("reason", reason))
	}
	level := slog.LevelWarn
	if result == status.Accepted || result == status.Stale {
		level = logs.LevelRoutine
	}
	s.log.LogAttrs(context.Background(), level, noun+" "+string(result), attrs...)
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
