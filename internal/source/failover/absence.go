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
	// Mining that loses nothing counts as paid after provenUse, since a node's shares
	// may be days apart.
	provenUse = 10 * time.Minute
	// unpaidRound is how long a pool that pays nothing is mined, for want of another,
	// before all are tried again.
	unpaidRound = 2 * time.Minute
)

// An absence keeps the miner away from a pool that has failed it, for twice as long
// each time. Meanwhile the pool is mined only if no other gives work.
type absence struct {
	length    time.Duration
	began     time.Time
	until     time.Time
	probation time.Duration // the paid work that the pool still owes
}

func (a *absence) lasts(now time.Time) bool { return now.Before(a.until) }

func (a *absence) begin(now time.Time, first time.Duration) {
	a.length = max(min(2*a.length, maxAbsence), first)
	a.began, a.until = now, now.Add(a.length)
}

func (a *absence) addProbation(shareTime time.Duration) {
	a.probation = min(a.probation+probationFactor*min(max(shareTime, paid.BurstTime), maxProbation), maxProbation)
}

// notePaid takes some mining that was paid, at a pool that is not short.
func (a *absence) notePaid(span time.Duration) {
	if a.probation = max(a.probation-span, 0); a.probation == 0 {
		a.length = 0
	}
	a.end()
}

// end lets the pool be tried again. Its next absence is still twice as long.
func (a *absence) end() { a.until = time.Time{} }

// reviewAbsences ends them all while the rig earns nothing, since there is then nothing
// to lose by trying each pool. A mere run of losses only allows a new login where it is.
func (s *Source) reviewAbsences(now time.Time) {
	e := s.active
	if e == nil || !e.absence.lasts(now) || !e.measure.LosesRun() ||
		min(now.Sub(e.absence.began), time.Since(s.activeSince)) < max(unpaidRound, s.config.ReturnDelay) {
		return
	}
	for _, other := range s.entries {
		if other == e || e.measure.PaysNothing() {
			other.absence.end()
		}
	}
}
