package mismatch

import (
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/kernels/progpow"
	"github.com/lodeminer/lode/work"
)

func TestVerdictsShowAMistake(t *testing.T) {
	const shares, low = 200, "Low difficulty share"
	rules := work.Rules{Factor: 256, DisputedFactor: true}
	all := func(int, float64) bool { return true }
	for name, c := range map[string]struct {
		rejects           func(n int, margin float64) bool
		words             string
		easy              bool // A share takes some 8,000 hashes.
		algorithm, factor bool
	}{
		"every hash too weak":    {rejects: all, words: low, algorithm: true},
		"every hash invalid":     {rejects: all, words: "Invalid share", algorithm: true},
		"a lucky few":            {rejects: func(n int, _ float64) bool { return n%20 != 19 }, words: low, easy: true, algorithm: true},
		"a suspended account":    {rejects: all, words: "Account suspended"},
		"words of no known kind": {rejects: all, words: "Payout address blacklisted"},
		"no words":               {rejects: all},
		"duplicates":             {rejects: all, words: "Duplicate share"},
		"a bad start":            {rejects: func(n int, _ float64) bool { return n < shares/2 }, words: low},
		"an easy bad start":      {rejects: func(n int, _ float64) bool { return n < shares/2 }, words: low, easy: true},
		"one beyond luck":        {rejects: func(n int, _ float64) bool { return n != shares/2 }, words: low},
		"after one good":         {rejects: func(n int, _ float64) bool { return n > 0 }, words: low, easy: true},
		"the weaker half":        {rejects: func(_ int, margin float64) bool { return margin < 2 }, factor: true},
		"every other":            {rejects: func(n int, _ float64) bool { return n%2 == 0 }, words: low, factor: true},
		"every other, unrelated": {rejects: func(n int, _ float64) bool { return n%2 == 0 }, words: "Internal error"},
		"the factor put right":   {rejects: func(n int, margin float64) bool { return n < shares/2 && margin < 2 }, words: low},
		"a few":                  {rejects: func(n int, _ float64) bool { return n%20 == 19 }, words: low},
	} {
		difficulty := 1.0
		if c.easy {
			difficulty = 1e-3
		}
		targetAt := func(difficulty float64) work.Target { return rules.Target(new(big.Rat).SetFloat64(difficulty)) }
		template, random := &work.Template{Job: &work.Job{Target: targetAt(difficulty)}}, rand.New(rand.NewPCG(1, 2))
		var v Verdicts
		for n := range shares {
			margin := 1 / random.Float64()
			if share := (work.Share{Template: template, Hash: work.Hash(targetAt(difficulty * margin))}); c.rejects(n, margin) {
				v.Rejected(share, c.words)
			} else {
				v.Accepted(share)
			}
		}
		if v.WrongAlgorithm(rules) != c.algorithm || v.WrongFactor(rules) != c.factor {
			t.Errorf("%s: a wrong algorithm is %t, and a wrong factor %t", name, v.WrongAlgorithm(rules), v.WrongFactor(rules))
		}
	}
}

func TestOnlyARunOfUnrelatedRejectsEndsAFinding(t *testing.T) {
	rules := work.Rules{Factor: 1}
	share := work.Share{Template: &work.Template{Job: &work.Job{Target: rules.Target(big.NewRat(1, 1))}}}
	var v Verdicts
	for range 2 {
		v.Rejected(share, "Low difficulty share")
		for n := range 2 * enoughRejects {
			if v.WrongAlgorithm(rules) != (n < enoughRejects) {
				t.Errorf("after %d unrelated rejects, a wrong algorithm is %t", n, v.WrongAlgorithm(rules))
			}
			v.Rejected(share, "IP banned")
		}
	}
}

func TestHalfTheFactorIsAdvised(t *testing.T) {
	rules := work.Rules{Factor: 256}
	got := HalveFactor(status.Problem{Text: "It rejects."}, rules, &work.Job{Difficulty: 2, Target: rules.Target(big.NewRat(1, 1))})
	if got.Text != "It rejects: its difficulty factor is probably 256, not 512." || !strings.Contains(got.Cure, "--diff-factor 1 ") {
		t.Errorf("got %+v", got)
	}
}

func TestTheLikelyVariantIsNamed(t *testing.T) {
	const height = 1_300_000
	kawpow, firo := progpow.KawPow.Rules, progpow.FiroPoW.Rules
	for _, c := range []struct {
		rules     work.Rules
		poolEpoch uint64
		want      string
	}{
		{kawpow, height / 7500, "It rejects. It probably mines meowpow, so try -a meowpow."},
		{kawpow, 650, "seed is of epoch 650, but height 1300000 is in epoch 173. It probably mines firopow,"},
		{kawpow, height / 12000, "try -a evrprogpow."},
		{firo, height / 7500, "try -a kawpow, or else meowpow."},
		{firo, height / 3240, "seed is of epoch 401, but height 1300000 is in epoch 650. It mines a coin with other epochs"},
	} {
		job, _ := c.rules.SampleJob(height)
		if stated, _ := kawpow.Epochs.At(7500 * c.poolEpoch); stated != job.Epoch {
			job.PoolSeed = &stated.Seed
		}
		if got := Examine(c.rules, job).Explain(status.Problem{Text: "It rejects."}); !strings.Contains(got.Text+" "+got.Cure, c.want) {
			t.Errorf("the advice is %+v, want %q", got, c.want)
		}
		// A pool that gives no reason is blamed only if its seed disagrees.
		var v Verdicts
		if v.Rejected(work.Share{Template: &work.Template{Job: job}}, ""); v.WrongAlgorithm(c.rules) != (job.PoolSeed != nil) {
			t.Errorf("%q: a wrong algorithm is %t", c.want, v.WrongAlgorithm(c.rules))
		}
	}
}
