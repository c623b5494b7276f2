package localpool

import (
	"math/big"
	"strconv"
	"time"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// How many hashes a miner's first shares take: a second or so for a slow thread.
const (
	firstShareHashes        = 1 << 17
	firstDatasetShareHashes = 1 << 9 // each reads 128 items or more, which it may have to compute
)

const (
	sampleShares = 16 // enough to tell a rate to about a quarter
	tolerance    = 2  // a difficulty within this factor of the ideal is left alone
	maxDrop      = 8  // how much one step may lower it, and how far below its start it may go
)

// A vardiff suits a difficulty to one miner. It judges after a fixed number of
// shares rather than a fixed time, so the faster a miner floods the pool, the
// sooner it is stopped.
type vardiff struct {
	difficulty  float64
	least, most float64
	interval    time.Duration // between shares, ideally

	since  time.Time
	shares int // since then, at this difficulty
}

func newVardiff(config Config) vardiff {
	first := firstDifficulty(config.Spec)
	v := vardiff{difficulty: first, least: first / maxDrop, most: config.maxDifficulty(), interval: config.ShareInterval}
	if config.Difficulty != 0 {
		v.fix(config.Difficulty)
	}
	return v
}

func firstDifficulty(spec *kernels.Spec) float64 {
	hashes := float64(firstShareHashes)
	if spec.Datasets != nil {
		hashes = firstDatasetShareHashes
	}
	return rounded(hashes / targetOf(spec.Rules, 1).Hashes())
}

// fix stops the difficulty from varying.
func (v *vardiff) fix(difficulty float64) {
	v.difficulty, v.least, v.most = difficulty, difficulty, difficulty
}

// suggest moves the difficulty as near to a value as it may go.
func (v *vardiff) suggest(difficulty float64) {
	v.difficulty = min(max(difficulty, v.least), v.most)
	v.restart()
}

func (v *vardiff) restart() { v.since, v.shares = time.Now(), 0 }

// count notes an accepted share. Shares for jobs of an earlier difficulty say
// nothing about the rate at the present difficulty.
func (v *vardiff) count(difficulty float64) {
	if difficulty == v.difficulty {
		v.shares++
	}
}

// adjust changes the difficulty if a whole sample shows that it is wrong.
func (v *vardiff) adjust() {
	elapsed := time.Since(v.since)
	if v.shares < sampleShares && elapsed < sampleShares*v.interval {
		return
	}
	// Shares that arrive in one burst would otherwise imply any rate at all.
	elapsed = max(elapsed, v.interval/64)
	ratio := float64(v.shares) * float64(v.interval) / float64(elapsed)
	if ratio < 1.0/tolerance || ratio > tolerance {
		v.suggest(rounded(v.difficulty * max(ratio, 1.0/maxDrop)))
	}
	v.restart()
}

// rounded keeps three significant digits, so that difficulties are short in a log.
func rounded(x float64) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', 2, 64), 64)
	return x
}

// targetOf returns the target of a difficulty's decimal text, which is what the
// miner is sent. The float's binary value differs in the last bits.
func targetOf(rules work.Rules, difficulty float64) work.Target {
	exact, _ := new(big.Rat).SetString(strconv.FormatFloat(difficulty, 'e', -1, 64))
	return rules.Target(exact)
}
