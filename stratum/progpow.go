package stratum

import (
	"strconv"
	"strings"

	"github.com/lodeminer/lode/internal/status/mismatch"
	"github.com/lodeminer/lode/work"
)

// issueByHeight issues a ProgPoW job that was read from params, unless findEpoch refuses
// it. The height decides the epoch, since pools that check shares correctly have been
// seen to send wrong seeds.
func (e *ethashBase) issueByHeight(params *fields, job headerJob) error {
	if err := e.findEpoch(params, &job); err != nil {
		return err
	}
	if job.poolSeed != nil && *job.poolSeed == job.epoch.Seed {
		job.poolSeed = nil
	}
	e.warnOfSeed(e.toJob(job))
	e.issueInBlock(job)
	return nil
}

// warnOfSeed speaks once for each run of jobs whose seed is not their height's.
func (e *ethashBase) warnOfSeed(job work.Job) {
	rules := e.options.Rules
	disagrees := job.PoolSeed != nil && !isDueAt(rules.Epochs, *job.PoolSeed, job.Height)
	if disagrees && !e.seedDisagrees {
		found := mismatch.Examine(rules, &job)
		text := found.Evidence + ": lode goes by the height"
		if len(found.Algorithms) > 0 {
			text += "; if shares fail, try -a " + strings.Join(found.Algorithms, " or -a ")
		}
		e.limitedLog().Warn(text, "pool", e.pool.String())
	}
	e.seedDisagrees = disagrees
}

// isDueAt reports whether a height would have a seed if the chain were not pinned
// to an epoch. Foundation's pools send such seeds, and still check shares correctly.
func isDueAt(epochs work.Epochs, seed work.Seed, height uint64) bool {
	epoch, err := epochs.OfSeed(seed)
	if err != nil {
		return false
	}
	start, _ := epochs.Start(epoch.Number)
	end, err := epochs.Start(epoch.Number + 1)
	return err == nil && start <= height && height < end
}

// readSeed returns nil for an empty seed, since mining does not need the seed.
func readSeed(params *fields) *work.Seed {
	if params.skipEmpty() {
		return nil
	}
	return new(work.Seed(params.hash("seed")))
}

// readHeight takes digits in quotes only if the seed shows them to be decimal.
func (e *ethashBase) readHeight(params *fields, seed *work.Seed) uint64 {
	fitsSeed := func(base int) bool {
		height, err := strconv.ParseUint(scalar(params.rest[0]), base, 64)
		epoch, tooGreat := e.options.Rules.Epochs.At(height)
		return err == nil && tooGreat == nil && epoch.Seed == *seed
	}
	return params.height(seed != nil && params.more() && fitsSeed(10) && !fitsSeed(16))
}
