package mismatch

import (
	"slices"

	"github.com/lodeminer/lode/internal/status/reject"
	"github.com/lodeminer/lode/work"
)

const (
	recentVerdicts = 24
	enoughRejects  = 6
	// doubtfulMargin is the most that a share can beat its target by and still
	// be refused by a pool whose factor is half the miner's.
	doubtfulMargin = 2.05
	// At a target that takes fewer than luckyHashes, the pool's own hash of a share
	// meets it now and then by chance, whatever the miner's algorithm.
	luckyHashes = 1 << 20
	// twoRuns is the most changes of verdict that two runs of rejects make.
	twoRuns = 4
)

// Verdicts are searched for a mistake in the miner's settings. They can explain why
// a pool pays too little, but do not show that it does.
type Verdicts struct {
	// SameAlgorithm is whether the pool has ever accepted more shares than luck explains.
	SameAlgorithm bool
	// Job is that of the last share that may have been rejected for its hash. It is nil if
	// there has been none, or the pool has since kept giving reasons unrelated to the hash.
	Job *work.Job
	// Words are the pool's reason for rejecting that share.
	Words string

	recent    []verdict // These are the verdicts that bear on the hash, oldest first.
	unrelated int       // This counts the rejects since the job's share.
}

type verdict struct {
	rejected bool
	blamed   bool // The pool said that the hash was at fault.
	strong   bool // The share would have met the target under half the factor too.
}

// Accepted takes a share that the pool has accepted.
func (v *Verdicts) Accepted(share work.Share) {
	v.add(verdict{})
	if share.Template.Job.Target.Hashes() >= luckyHashes || 4*v.rejects() <= 3*len(v.recent) {
		v.SameAlgorithm = true
	}
}

// Rejected takes a share that the pool has rejected, with the pool's words.
func (v *Verdicts) Rejected(share work.Share, words string) {
	bearing := reject.Classify(words).Hash
	if bearing != reject.Unrelated {
		v.Job, v.Words, v.unrelated = share.Template.Job, words, 0
		v.add(verdict{true, bearing == reject.Blamed, work.Target(share.Hash).Hashes() > doubtfulMargin*v.Job.Target.Hashes()})
	} else if v.unrelated++; v.unrelated >= enoughRejects {
		v.Job = nil
	}
}

func (v *Verdicts) add(next verdict) {
	v.recent = append(v.recent[max(len(v.recent)+1-recentVerdicts, 0):], next)
}

func (v *Verdicts) rejects() (n int) {
	for _, verdict := range v.recent {
		if verdict.rejected {
			n++
		}
	}
	return n
}

// WrongAlgorithm reports whether the pool has never paid, and either finds fault with
// hashes that no factor could excuse, or sends another algorithm's seeds.
func (v *Verdicts) WrongAlgorithm(rules work.Rules) bool {
	beyondFactor := func(s verdict) bool { return s.blamed && s.strong }
	return !v.SameAlgorithm && v.Job != nil && (slices.ContainsFunc(v.recent, beyondFactor) || Examine(rules, v.Job).Evidence != "")
}

// WrongFactor reports whether the pool rejects about half the shares, here and there:
// the weaker half, or any half if the algorithm's pools disagree about its factor.
func (v *Verdicts) WrongFactor(rules work.Rules) bool {
	changes, rejects := 0, v.rejects()
	for i := 1; i < len(v.recent); i++ {
		if v.recent[i].rejected != v.recent[i-1].rejected {
			changes++
		}
	}
	allWeak := !slices.ContainsFunc(v.recent, func(s verdict) bool { return s.strong })
	aboutHalf := 3*min(rejects, len(v.recent)-rejects) >= len(v.recent) && slices.ContainsFunc(v.recent, func(s verdict) bool { return s.blamed })
	return v.Job != nil && !rules.Minted && rejects >= enoughRejects && changes > twoRuns && (allWeak || aboutHalf && rules.DisputedFactor)
}
