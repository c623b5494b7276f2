package miner

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/lodeminer/lode/internal/source"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/logs"
)

const (
	recentShares = 50
	// maxReason is how many characters are kept of a pool's words.
	maxReason = 200
	// In one digestEvery, maxShareLines shares of a result get a line each. The
	// rest share one, as do all in later periods, until they slow down.
	digestEvery   = 5 * time.Second
	maxShareLines = 10
)

// A ledger counts and logs what became of the shares.
type ledger struct {
	log *slog.Logger

	mu       sync.Mutex
	accounts map[string]*account // by device
	best     float64
	recent   []status.Share
	runs     map[status.Result]*run
}

type account struct {
	shares         status.Shares
	acceptedHashes float64
}

// A run is the shares that had one result since the last digest.
type run struct {
	count   int
	fast    bool // the run before had too many to list
	unshown int
	latency time.Duration // summed over the unshown
	reason  string        // of the last
}

func newLedger(log *slog.Logger) *ledger {
	l := &ledger{log: log, accounts: make(map[string]*account), runs: make(map[status.Result]*run)}
	for _, result := range status.Results {
		l.runs[result] = new(run)
	}
	return l
}

func (l *ledger) account(device string) *account {
	if l.accounts[device] == nil {
		l.accounts[device] = &account{shares: make(status.Shares)}
	}
	return l.accounts[device]
}

// enter records the verdict on a share that meets a difficulty.
func (l *ledger) enter(verdict source.Verdict, difficulty float64) {
	share := status.Share{
		Time:       time.Now(),
		Device:     verdict.Share.Device,
		Result:     verdict.Result,
		Reason:     logs.Escape(fmt.Sprintf("%.*s", maxReason, verdict.Reason)),
		Difficulty: difficulty,
		Latency:    verdict.Latency,
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	account := l.account(share.Device)
	account.shares[share.Result]++
	if share.Result == status.Accepted {
		account.acceptedHashes += verdict.Share.Template.Job.Target.Hashes()
	}
	l.best = max(l.best, difficulty)
	l.recent = append(l.recent[max(len(l.recent)+1-recentShares, 0):], share)

	run := l.runs[share.Result]
	run.count++
	if run.fast || run.count > maxShareLines {
		run.unshown++
		run.latency += share.Latency
		run.reason = share.Reason
		return
	}
	attrs := []slog.Attr{slog.String("device", share.Device)}
	if share.Result != status.Invalid {
		attrs = append(attrs, slog.Float64("difficulty", difficulty))
	}
	l.line("share", share.Result, attrs, share.Latency, share.Reason)
}

// digest logs one line for each result whose shares came too fast to list.
func (l *ledger) digest() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, result := range status.Results {
		past := l.runs[result]
		if past.unshown > 0 {
			mean := past.latency / time.Duration(past.unshown)
			l.line("shares", result, []slog.Attr{slog.Int("count", past.unshown)}, mean, past.reason)
		}
		l.runs[result] = &run{fast: past.count > maxShareLines}
	}
}

// line logs a result, with its count over all devices so far.
func (l *ledger) line(noun string, result status.Result, attrs []slog.Attr, latency time.Duration, reason string) {
	var total uint64
	for _, account := range l.accounts {
		total += account.shares[result]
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
	l.log.LogAttrs(context.Background(), level, noun+" "+string(result), attrs...)
}

func (l *ledger) describe(snapshot *status.Snapshot) {
	l.mu.Lock()
	defer l.mu.Unlock()
	snapshot.BestShare, snapshot.RecentShares = l.best, slices.Clone(l.recent)
	for i := range snapshot.Devices {
		device := &snapshot.Devices[i]
		account := l.account(device.ID)
		device.AcceptedHashes, device.Shares = account.acceptedHashes, make(status.Shares)
		for _, result := range status.Results {
			device.Shares[result] = account.shares[result]
		}
	}
}
