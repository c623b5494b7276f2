package failover

import (
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/kernels/progpow"
	"github.com/lodeminer/lode/stratum"
	"github.com/lodeminer/lode/work"
)

func TestDiagnoses(t *testing.T) {
	const shares = 200
	for name, c := range map[string]struct {
		rejects func(n int, margin float64) bool
		reason  string
		want    string
		cured   bool
		easy    bool // a share takes some 8,000 hashes
	}{
		"wrong algorithm":   {rejects: func(int, float64) bool { return true }, reason: "Low difficulty share", want: "-a other"},
		"wrong factor":      {rejects: func(_ int, margin float64) bool { return margin < 2 }, want: "is probably 256, not 512. Try --diff-factor 1 "},
		"every other":       {rejects: func(n int, _ float64) bool { return n%2 == 0 }, want: "--diff-factor 1 "},
		"factor put right":  {rejects: func(n int, margin float64) bool { return n < shares/2 && margin < 2 }, want: "--diff-factor", cured: true},
		"a bad start":       {rejects: func(n int, _ float64) bool { return n < shares/2 }, want: "-a other", cured: true},
		"a lucky few":       {rejects: func(n int, _ float64) bool { return n%20 != 19 }, want: "-a other", easy: true},
		"an easy bad start": {rejects: func(n int, _ float64) bool { return n < shares/2 }, want: "-a other", cured: true, easy: true},
		"one beyond luck":   {rejects: func(n int, _ float64) bool { return n != shares/2 }, want: "-a other", cured: true},
		"a few":             {rejects: func(n int, _ float64) bool { return n%20 == 19 }},
		"after one good":    {rejects: func(n int, _ float64) bool { return n > 0 }},
		"duplicates":        {rejects: func(int, float64) bool { return true }, reason: "Duplicate share"},
	} {
		difficulty := 1.0
		if c.easy {
			difficulty = 1e-3
		}
		job := &work.Job{Difficulty: 2 * difficulty, Target: rules.Target(new(big.Rat).SetFloat64(difficulty))}
		random := rand.New(rand.NewPCG(1, 2))
		var d diagnosis
		var paid bool
		advice := []string{" "}
		for n := range shares {
			margin := 1 / random.Float64()
			hash := work.Hash(rules.Target(new(big.Rat).SetFloat64(difficulty * margin)))
			v := stratum.Verdict{Outcome: stratum.Accepted, Share: work.Share{Template: &work.Template{Job: job}, Hash: hash}}
			if c.rejects(n, margin) {
				v.Outcome, v.Reason = stratum.Rejected, c.reason
			}
			paid = paid || v.Outcome == stratum.Accepted
			d.add(time.Now(), rules, v, paid)
			if text := d.problem.Text + " " + d.problem.Cure; text != advice[len(advice)-1] {
				advice = append(advice, text)
			}
		}
		changes := min(len(c.want), 1)
		if c.cured {
			changes++
		}
		if len(advice) != 1+changes || !strings.Contains(strings.Join(advice, ""), c.want) {
			t.Errorf("%s: the advice is %q", name, advice)
		}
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
		{kawpow, height / 7500, "lucky few. It probably mines meowpow, so try -a meowpow."},
		{kawpow, 650, "seed is of epoch 650, but height 1300000 is in epoch 173. It probably mines firopow,"},
		{kawpow, height / 12000, "try -a evrprogpow."},
		{firo, height / 7500, "try -a kawpow, or else meowpow."},
		{firo, height / 3240, "seed is of epoch 401, but height 1300000 is in epoch 650. It mines a coin with other epochs"},
	} {
		job, _ := c.rules.SampleJob(height)
		job.Target = c.rules.Target(big.NewRat(1, 1))
		if stated, _ := kawpow.Epochs.At(7500 * c.poolEpoch); stated != job.Epoch {
			job.PoolSeed = &stated.Seed
		}
		var d diagnosis
		for range recentVerdicts {
			d.add(time.Now(), c.rules, stratum.Verdict{Outcome: stratum.Rejected, Share: work.Share{Template: &work.Template{Job: job}}}, false)
		}
		if advice := d.problem.Text + " " + d.problem.Cure; !strings.Contains(advice, c.want) {
			t.Errorf("the advice is %q, want %q", advice, c.want)
		}
		// A pool that had paid before is blamed only if its seed disagrees.
		if later, ok := d.explain(status.Problem{}, c.rules); ok != (job.PoolSeed != nil) || ok != (later.Cure == d.problem.Cure) {
			t.Errorf("%q: a pool that stops paying gets %+v", c.want, later)
		}
	}
}

func TestAPoolThatChangesVariantIsNotFollowedWhileAnotherPays(t *testing.T) {
	kawpow := progpow.KawPow.Rules
	job, _ := kawpow.SampleJob(1_300_000)
	firoEpoch, _ := progpow.FiroPoW.Rules.Epochs.At(job.Height)
	job.PoolSeed = &firoEpoch.Seed
	s := &Source{config: Config{Rules: kawpow}}
	changed := &entry{source: s, status: &status.Pool{Shares: status.Shares{status.Accepted: 1}}}
	other := &entry{source: s, status: &status.Pool{Shares: status.Shares{}}}
	s.entries = []*entry{changed, other}
	changed.diagnosis.rejectedJob, changed.payment.unpaidSince = job, time.Now()

	for accepted, want := range []string{"try -a firopow", "check this pool's address and port"} {
		other.status.Shares[status.Accepted] = uint64(accepted)
		if problem, _ := changed.failure(time.Now()); problem.Code != status.PoolNotPaying || !strings.Contains(problem.Cure, want) {
			t.Errorf("with %d shares accepted at the other pool, the problem is %+v", accepted, problem)
		}
	}
}
