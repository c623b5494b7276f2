package failover

import (
	"time"

	"github.com/lodeminer/lode/internal/status/paid"
)

const (
	maxAbsence = 2 * time.Hour
	// Each return to a pool that falls short costs about a share, or a burst. The pool
	// must then pay for probationFactor times as long before its absences start afresh.
	probationFactor = 100
	maxProbation    = 12 * time.Hour
)

// An absence keeps the miner away from a pool that has failed it, for twice as long
// each time. Meanwhile the pool is mined only if no other gives work.
type absence struct {
	length    time.Duration
	until     time.Time
	probation time.Duration // the paid work that the pool still owes
}

func (a *absence) lasts(now time.Time) bool { return now.Before(a.until) }

func (a *absence) begin(now time.Time, first time.Duration) {
	a.length = max(min(2*a.length, maxAbsence), first)
	a.until = now.Add(a.length)
}

func (a *absence) addProbation(shareTime time.Duration) {
	a.probation = min(a.probation+probationFactor*min(max(shareTime, paid.BurstTime), maxProbation), maxProbation)
}

// notePaid takes some mining that was paid, at a pool that is not short.
func (a *absence) notePaid(span time.Duration) {
	if a.probation = max(a.probation-span, 0); a.probation == 0 {
		a.length = 0
	}
	a.until = time.Time{}
}
