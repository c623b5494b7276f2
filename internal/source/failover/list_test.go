package failover

import (
	"context"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/stratum"
)

func TestUnchangedPoolKeepsItsConnectionAndCounters(t *testing.T) {
	a, b, c := newPool("a:1"), newPool("b:1"), newPool("c:1")
	mine(t, setup{listed: 2}, []*fakePool{a, b, c}, func(m *testMiner) {
		for _, list := range [][]*fakePool{{a, b}, {a}, {a, c, b}, {a, a}} {
			m.setPools(list...)
			time.Sleep(5 * second)
			if pools := m.describe(); len(pools) != len(list) || pools[0].Shares[status.Accepted] == 0 {
				t.Errorf("the pools are %+v", pools)
			}
		}
		if _ = m.stop(); m.describe()[0].Shares[status.Accepted] != m.shares()[status.Accepted] {
			t.Errorf("the pool has %v of the miner's %v", m.describe()[0].Shares, m.shares())
		}
		if a.attempts() != 1 || b.attempts()+c.attempts() != 0 {
			t.Errorf("the pools were dialled %d, %d and %d times", a.attempts(), b.attempts(), c.attempts())
		}
	})
}

func TestChangeOfListLosesNoShareAndNoTime(t *testing.T) {
	a, b, c := newPool("a:1"), newPool("b:1"), newPool("c:1")
	for _, p := range []*fakePool{a, b, c} {
		p.latency, p.keepsJobs = second/2, true
	}
	mine(t, setup{listed: 1, shareInterval: second / 10}, []*fakePool{a, b, c}, func(m *testMiner) {
		m.wantMining(a, second)
		for _, list := range [][]*fakePool{{b}, {c, a, b}, {b, c}, {a, b, c}, {c}} {
			m.setPools(list...)
			m.wantMining(list[0], second)
			time.Sleep(3 * second)
			if open := a.connected() + b.connected() + c.connected(); open != 1 {
				t.Errorf("%d connections are open", open)
			}
		}
		if got, idled := m.shares(), locked(&m.mu, &m.idled); len(got) != 1 || idled != 0 {
			t.Errorf("the shares became %v, and the devices idled %d times", got, idled)
		}
	})
}

func TestRemovedPoolIsMinedForAWhileIfTheNewOneGivesNoJob(t *testing.T) {
	old, dead := newPool("a:1"), newPool("b:1")
	dead.behavior = blackHole
	mine(t, setup{listed: 1}, []*fakePool{old, dead}, func(m *testMiner) {
		m.wantMining(old, second)
		job := locked(&m.mu, &m.job)
		m.setPools(dead)
		time.Sleep(maxHandover - second)
		m.wantMining(old, second/2)
		if time.Sleep(3 * second); locked(&m.mu, &m.job) != nil || old.connected() != 0 {
			t.Error("the old pool is still in use")
		}
		m.Switched(job, time.Millisecond)
		if m.Submit(context.Background(), m.find(job)); m.shares()[status.Lost] != 1 {
			t.Errorf("with a late share, the results are %v", m.shares())
		}
	})
}

func TestNewPasswordMakesANewConnection(t *testing.T) {
	alone(t, setup{}, func(m *testMiner, p *fakePool) {
		m.wantMining(p, second)
		pool, _ := stratum.ParseURL("wallet:other@" + p.name)
		if err := m.SetUpstreams(Stratum(pool)); err != nil {
			t.Fatal(err)
		}
		if time.Sleep(3 * second); p.attempts() != 2 || p.connected() != 1 || !m.describe()[0].Active {
			t.Errorf("%d of %d connections are open", p.connected(), p.attempts())
		}
	})
}

func TestBadListChangesNothing(t *testing.T) {
	a, b := newPool("a:1"), newPool("b:1")
	mine(t, setup{listed: 1}, []*fakePool{a, b}, func(m *testMiner) {
		for _, list := range [][]Upstream{nil, append([]Upstream{b.upstream(), a.upstream()}, Stratum(stratum.Pool{})...)} {
			if m.SetUpstreams(list) == nil {
				t.Errorf("a bad list of %d was taken", len(list))
			}
		}
		if m.wantMining(a, second); len(m.describe()) != 1 || b.attempts() != 0 {
			t.Errorf("the pools are %+v", m.describe())
		}
	})
}

func TestBurstOfChangesLeavesNothingBehind(t *testing.T) {
	pools := []*fakePool{newPool("a:1"), newPool("b:1"), newPool("c:1")}
	mine(t, setup{listed: 1, shareInterval: second / 50}, pools, func(m *testMiner) {
		const changes = 300
		for n := range changes {
			m.setPools(pools[n%3])
			time.Sleep(time.Duration(n%7) * 150 * time.Millisecond)
		}
		time.Sleep(3 * second)
		if m.wantMining(pools[(changes-1)%3], second); len(locked(&m.Source.mu, &m.removed)) != 0 {
			t.Error("a removed pool is still kept")
		}
	})
}

// SetUpstreams changes the list alone.
func (s *Source) SetUpstreams(upstreams []Upstream) error {
	s.mu.Lock()
	config := s.config
	s.mu.Unlock()
	config.Upstreams = upstreams
	return s.Configure(config)
}
