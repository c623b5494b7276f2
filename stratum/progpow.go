package stratum

import (
	"fmt"
	"log/slog"
	"math"
	"strconv"
	"strings"

	"github.com/lodeminer/lode/internal/status/mismatch"
	"github.com/lodeminer/lode/work"
)

// programBase is what the dialects of the [work.ProgramSeals] family have in common.
type programBase struct{ *ethashBase }

// A programJob is a job as either dialect states it.
type programJob struct {
	id     jobID
	header [32]byte
	seed   *work.Seed // nil if the pool leaves it empty
	target shareTarget
	clean  bool
	height uint64
}

// issueProgram completes a job that was read from params, unless those had a
// fault or the height is too great. The height decides the epoch, since pools
// that check shares correctly have been seen to send wrong seeds.
func (p programBase) issueProgram(params *fields, stated programJob) error {
	if params.err != nil {
		return p.refuseJob(params.err)
	}
	seed, err := p.options.Rules.SeedAt(stated.height)
	if err != nil {
		return p.refuseJob(err)
	}
	seal := &work.ProgramSeal{Seal: p.extranonce, Height: stated.height}
	seal.Header = stated.header
	// A new block ends the earlier jobs, whatever the flag says.
	last := p.latestSeal()
	job := work.Job{Ground: seal, Seed: seed, Clean: stated.clean || last == nil || last.Height != seal.Height}
	if stated.seed != nil && *stated.seed != seed {
		job.PoolSeed = stated.seed
	}
	p.warnOfSeed(&job, stated.height)
	p.next = stated.target
	p.issue(stated.id, job)
	return nil
}

// latestSeal returns the ground of the last job that the pool sent, or nil.
func (p programBase) latestSeal() *work.ProgramSeal {
	if last := p.latestJob(); last != nil {
		return last.Ground.(*work.ProgramSeal)
	}
	return nil
}

// warnOfSeed speaks once for each run of jobs whose seed is not their height's.
// A seed that only ignores a pinned epoch is what Foundation's pools send.
func (p programBase) warnOfSeed(job *work.Job, height uint64) {
	rules := p.options.Rules
	unpinned, _ := rules.Seed(int(height / rules.EpochLength))
	disagrees := job.PoolSeed != nil && (*job.PoolSeed != unpinned || unpinned == work.Seed{})
	if disagrees && !p.seedDisagrees {
		found := mismatch.Examine(rules, job)
		text := found.Evidence + ": lode goes by the height"
		if len(found.Algorithms) > 0 {
			text += "; if shares fail, try -a " + strings.Join(found.Algorithms, " or -a ")
		}
		p.logLimited(slog.LevelWarn, text, "pool", p.pool.String())
	}
	p.seedDisagrees = disagrees
}

// readSeed allows an empty one, since mining does not need it.
func readSeed(params *fields) *work.Seed {
	if params.skipEmpty() {
		return nil
	}
	return new(work.Seed(params.hash("seed")))
}

// readHeight takes a JSON number, or hex with its 0x. Other digits in quotes could
// be decimal or hex, so they count only if the seed shows them to be decimal.
func (p programBase) readHeight(params *fields, seed *work.Seed) uint64 {
	if params.more() && strings.HasPrefix(strings.ToLower(scalar(params.rest[0])), "0x") {
		return params.hexNumber("height")
	}
	value := params.next("height")
	text := scalar(value)
	fitsSeed := func(base int) bool {
		height, err := strconv.ParseUint(text, base, 64)
		own, tooGreat := p.options.Rules.SeedAt(height)
		return err == nil && tooGreat == nil && seed != nil && own == *seed
	}
	params.require(isNumber(value) || fitsSeed(10) && !fitsSeed(16), "height", "not a JSON number of 0 or more")
	height, err := strconv.ParseFloat(text, 64)
	params.require(err == nil && height == math.Trunc(height) && height <= math.MaxUint32,
		"height", fmt.Sprintf("not a whole number up to %d", uint32(math.MaxUint32)))
	if params.err != nil {
		return 0
	}
	return uint64(height)
}
