package localpool

import (
	"sync"
	"time"
)

const (
	// maxWorkers bounds the names that are counted apart. Later names share a line.
	maxWorkers   = 4096
	otherWorkers = "(others)"
)

// Stats are a pool's counts.
type Stats struct {
	Total   Tally
	Workers map[string]Tally // by login
}

// A Tally counts what one worker has done, or all together.
type Tally struct {
	Logins int // how many logins there have ever been
	Online int // how many of those logins are still connected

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

// tallies are the counts of each worker, and their total.
type tallies struct {
	mu      sync.Mutex
	total   Tally
	workers map[string]*Tally
}

func newTallies() *tallies { return &tallies{workers: make(map[string]*Tally)} }

// update makes one change to a worker's tally and to the total.
func (ts *tallies) update(worker string, change func(*Tally)) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if ts.workers[worker] == nil && len(ts.workers) >= maxWorkers {
		worker = otherWorkers
	}
	if ts.workers[worker] == nil {
		ts.workers[worker] = new(Tally)
	}
	change(ts.workers[worker])
	change(&ts.total)
}

func (ts *tallies) stats() Stats {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	stats := Stats{Total: ts.total, Workers: make(map[string]Tally, len(ts.workers))}
	for name, tally := range ts.workers {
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
