package failover

import (
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/source"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/work"
)

func TestFastSharesAndJobsAreKeptUpWithOverASlowLink(t *testing.T) {
	for _, latency := range []time.Duration{50 * time.Millisecond, second} {
		keepUp(t, latency)
	}
}

func keepUp(t *testing.T, latency time.Duration) {
	p := newPool("a:1")
	p.jobPeriod, p.latency, p.keepsJobs = 20*time.Millisecond, latency, true
	mine(t, setup{shareInterval: time.Millisecond}, []*fakePool{p}, func(m *testMiner) {
		time.Sleep(12 * latency) // for the window to open
		before := m.shares()[status.Accepted]
		time.Sleep(2 * second)
		if got := m.shares(); got[status.Accepted]-before < 1990 || got[status.Stale] > 0 || locked(&m.mu, &m.jobs) < 100 {
			t.Errorf("with a latency of %v, the shares went from %d accepted to %v", latency, before, got)
		}
		if err := m.stop(); err != nil {
			t.Error(err)
		}
		pool := m.describe()[0]
		accepted := uint64(locked(&p.mu, &p.accepted))
		if pool.Shares[status.Accepted] != accepted || pool.AcceptedDifficulty != float64(accepted) ||
			pool.ShareLatency.Sum != time.Duration(accepted)*p.latency {
			t.Errorf("the pool accepted %d, and its status is %+v", accepted, pool)
		}
	})
}

func TestSlowPoolSlowsTheDeviceAndLosesNothing(t *testing.T) {
	p := newPool("a:1")
	p.shareCost, p.keepsJobs = 20*time.Millisecond, true
	mine(t, setup{shareInterval: time.Millisecond}, []*fakePool{p}, func(m *testMiner) {
		time.Sleep(20 * second)
		if found, got := locked(&m.mu, &m.found), m.shares(); found > 1400 || len(got) != 1 || got[status.Accepted] < 990 {
			t.Errorf("%d shares were found, and became %v", found, got)
		}
		start := time.Now()
		_ = m.stop()
		if accepted := locked(&p.mu, &p.accepted); time.Since(start) > second || m.shares()[status.Accepted] != uint64(accepted) {
			t.Errorf("after %v the pool has accepted %d, and the miner has %v", time.Since(start), accepted, m.shares())
		}
	})
}

func TestBusyPoolIsNotBuriedInSharesThatGoStale(t *testing.T) {
	p := newPool("a:1")
	p.jobPeriod, p.shareCost = second/2, time.Millisecond
	mine(t, setup{shareInterval: time.Millisecond / 10}, []*fakePool{p}, func(m *testMiner) {
		time.Sleep(3 * second)
		if latency := m.describe()[0].ShareLatency; latency.Sum > time.Duration(latency.Count)*40*time.Millisecond {
			t.Errorf("%d shares waited %v at the pool", latency.Count, latency.Sum)
		}
	})
}

func TestCleanJobEmptiesTheQueueWhileWritesAreBlocked(t *testing.T) {
	p := newPool("a:1")
	p.behavior = notReading
	mine(t, setup{shareInterval: time.Millisecond}, []*fakePool{p}, func(m *testMiner) {
		time.Sleep(p.jobPeriod - second/10)
		blockedAt := locked(&m.mu, &m.found)
		time.Sleep(second / 5)
		if got := m.shares(); blockedAt > 100 || got[status.Stale] < 64 || locked(&m.mu, &m.jobs) != 2 {
			t.Errorf("the device stopped at %d shares, which became %v", blockedAt, got)
		}
		start := time.Now()
		if _ = m.stop(); time.Since(start) > second*5/4 {
			t.Errorf("it took %v to stop", time.Since(start))
		}
	})
}

func TestStatusOfAPool(t *testing.T) {
	alone(t, setup{}, func(m *testMiner, p *fakePool) {
		m.wantMining(p, second)
		job := locked(&m.mu, &m.job)
		m.Switched(job, time.Millisecond)
		pool := m.describe()[0]
		if pool.URL != "stratum+tcp://a:1" || pool.User != "wallet" || pool.Dialect != "Stratum v1" || !pool.Up || !pool.Active ||
			pool.Difficulty != 1 || pool.ShareHashes != job.Target.Hashes() || pool.JobID != job.ID ||
			pool.LastJob.IsZero() || pool.LastShare.IsZero() || pool.JobSwitch.Count != 1 {
			t.Errorf("got %+v", pool)
		}
	})
}

func TestRunOfRejectsDrawsOneHintAndKeepsThePool(t *testing.T) {
	alone(t, setup{}, func(m *testMiner, p *fakePool) {
		p.set(rejecting)
		time.Sleep(time.Minute)
		if m.wantLogged("try -a other", 1, 1); p.attempts() != 1 {
			t.Errorf("the pool was dialled %d times", p.attempts())
		}
	})
}

func TestDiagnoses(t *testing.T) {
	job := &work.Job{Difficulty: 2, Target: rules.Target(big.NewRat(1, 1))}
	for name, c := range map[string]struct {
		rejects func(n int, margin float64) bool
		reason  string
		want    string
	}{
		"wrong algorithm": {func(int, float64) bool { return true }, "Low difficulty share", "-a other"},
		"wrong factor":    {func(_ int, margin float64) bool { return margin < 2 }, "", "is probably 256, not 512, so try --diff-factor 1 "},
		"every other":     {func(n int, _ float64) bool { return n%2 == 0 }, "", "--diff-factor 1 "},
		"a few":           {func(n int, _ float64) bool { return n%20 == 0 }, "", ""},
		"job over":        {func(n int, _ float64) bool { return n >= recentVerdicts }, "", ""},
		"duplicates":      {func(int, float64) bool { return true }, "Duplicate share", ""},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		d := diagnosis{rules: rules}
		var advice []string
		for n := range 200 {
			margin := 1 / random.Float64()
			hash := work.Hash(rules.Target(new(big.Rat).SetFloat64(margin)))
			v := source.Verdict{Result: status.Accepted, Share: work.Share{Template: &work.Template{Job: job}, Hash: hash}}
			if c.rejects(n, margin) {
				v.Result, v.Reason = status.Rejected, c.reason
			}
			if text := d.add(v); text != "" {
				advice = append(advice, text)
			}
		}
		if len(advice) != min(len(c.want), 1) || !strings.Contains(strings.Join(advice, ""), c.want) {
			t.Errorf("%s: the advice is %q", name, advice)
		}
	}
}
