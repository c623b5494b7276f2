package localpool

import (
	"sync"
	"time"

	"github.com/lodeminer/lode/work"
)

const (
	// maxWorkers bounds the names that are counted apart. Later ones share a line.
	maxWorkers   = 4096
	otherWorkers = "(others)"

	// generationShares bounds the memory for spotting duplicates to about 2 MiB.
	generationShares = 50_000
)

// Stats are a pool's counts.
type Stats struct {
	Total   Tally
	Workers map[string]Tally // by login
}

// A Tally counts what one worker has done, or all together.
type Tally struct {
	Logins int // ever
	Online int // of those, the ones still connected

	Accepted      uint64
	Stale         uint64 // for a job that has ended, or never was
	Duplicate     uint64
	LowDifficulty uint64
	Invalid       uint64 // malformed, or with a false proof
	Coins         uint64 // accepted shares that were true coins

	Hashes                float64 // the work that the accepted shares stand for
	FirstLogin, LastShare time.Time
}

// Hashrate returns the hashes per second that the accepted shares imply.
func (t Tally) Hashrate() float64 {
	if !t.LastShare.After(t.FirstLogin) {
		return 0
	}
	return t.Hashes / t.LastShare.Sub(t.FirstLogin).Seconds()
}

// A ledger remembers recent shares, and keeps the tallies.
type ledger struct {
	mu      sync.Mutex
	total   Tally
	workers map[string]*Tally

	recent, older map[shareID]struct{}
}

// A shareID is part of a share's hash: past the zeros, and within SHA-1's 20 bytes.
type shareID [8]byte

func newLedger() *ledger {
	return &ledger{workers: make(map[string]*Tally), recent: make(map[shareID]struct{})}
}

// remember reports whether a hash is new, from any worker under any job. When
// it fills a generation, the one before is forgotten.
func (l *ledger) remember(hash work.Hash) (isNew, filled bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	id := shareID(hash[12:20])
	_, inRecent := l.recent[id]
	_, inOlder := l.older[id]
	if inRecent || inOlder {
		return false, false
	}
	l.recent[id] = struct{}{}
	if filled = len(l.recent) == generationShares; filled {
		l.older, l.recent = l.recent, make(map[shareID]struct{})
	}
	return true, filled
}

// update makes one change to a worker's tally and to the total.
func (l *ledger) update(worker string, change func(*Tally)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.workers[worker] == nil && len(l.workers) >= maxWorkers {
		worker = otherWorkers
	}
	if l.workers[worker] == nil {
		l.workers[worker] = new(Tally)
	}
	change(l.workers[worker])
	change(&l.total)
}

func (l *ledger) stats() Stats {
	l.mu.Lock()
	defer l.mu.Unlock()
	stats := Stats{Total: l.total, Workers: make(map[string]Tally, len(l.workers))}
	for name, tally := range l.workers {
		stats.Workers[name] = *tally
	}
	return stats
}

func (t *Tally) login() {
	if t.Logins == 0 {
		t.FirstLogin = time.Now()
	}
	t.Logins++
	t.Online++
}

func (t *Tally) logout() { t.Online-- }

func (t *Tally) accept(hashes float64, isCoin bool) {
	t.Accepted++
	t.Hashes += hashes
	t.LastShare = time.Now()
	if isCoin {
		t.Coins++
	}
}

func (t *Tally) refuse(why *refusal) {
	switch why {
	case errStale:
		t.Stale++
	case errDuplicate:
		t.Duplicate++
	case errLowDifficulty:
		t.LowDifficulty++
	default:
		t.Invalid++
	}
}
