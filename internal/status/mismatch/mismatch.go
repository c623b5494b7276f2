// Package mismatch tells from a job which other algorithm its pool may mine.
package mismatch

import (
	"fmt"

	"github.com/lodeminer/lode/work"
)

// A Finding is what one job says of its pool.
type Finding struct {
	Evidence   string   // a clause on what in the job does not fit the rules, if anything
	Algorithms []string // those that the job would also fit, the likeliest first
}

// Examine goes by the seed and the height of a job that has both, since ProgPoW's
// variants differ in the length of an epoch. For any other job it suggests
// [work.Rules.Lookalike].
func Examine(rules work.Rules, job *work.Job) Finding {
	if seal, ok := job.Ground.(*work.ProgramSeal); ok {
		return examineSeed(rules, job, seal.Height)
	}
	if rules.Lookalike == "" {
		return Finding{}
	}
	return Finding{Algorithms: []string{rules.Lookalike}}
}

func examineSeed(rules work.Rules, job *work.Job, height uint64) (found Finding) {
	seed := job.Seed
	if job.PoolSeed != nil {
		seed = *job.PoolSeed
		stated := "no known epoch"
		if epoch, err := rules.Epoch(seed); err == nil {
			stated = fmt.Sprint("epoch ", epoch)
		}
		own, _ := rules.Epoch(job.Seed)
		found.Evidence = fmt.Sprintf("the pool's seed is of %s, but height %d is in epoch %d", stated, height, own)
	}
	if rules.Relatives != nil {
		found.Algorithms = rules.Relatives(seed, height)
	}
	return found
}
