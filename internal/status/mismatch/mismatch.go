// Package mismatch tells from a pool's jobs and verdicts that the miner has the wrong
// algorithm or the wrong difficulty factor, and which would be right.
package mismatch

import (
	"fmt"

	"github.com/lodeminer/lode/work"
)

// A Finding is what one job says of its pool.
type Finding struct {
	Evidence   string   // a clause on what in the job does not fit the rules, if anything
	Algorithms []string // the algorithms that the job would also fit, the likeliest first
}

// Examine goes by the seed and the height of a job that has both, since ProgPoW's
// variants differ in the length of an epoch. For any other job it suggests
// [work.Rules.Lookalike].
func Examine(rules work.Rules, job *work.Job) Finding {
	if rules.NeedsHeight && rules.Epochs != nil {
		return examineSeed(rules, job)
	}
	if rules.Lookalike == "" {
		return Finding{}
	}
	return Finding{Algorithms: []string{rules.Lookalike}}
}

func examineSeed(rules work.Rules, job *work.Job) (found Finding) {
	seed := job.Epoch.Seed
	if job.PoolSeed != nil {
		seed = *job.PoolSeed
		stated := "no known epoch"
		if epoch, err := rules.Epochs.OfSeed(seed); err == nil {
			stated = fmt.Sprint("epoch ", epoch.Number)
		}
		found.Evidence = fmt.Sprintf("the pool's seed is of %s, but height %d is in epoch %d", stated, job.Height, job.Epoch.Number)
	}
	if rules.Relatives != nil {
		found.Algorithms = rules.Relatives(seed, job.Height)
	}
	return found
}
