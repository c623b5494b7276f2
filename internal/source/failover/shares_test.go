package failover

import (
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/status"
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
