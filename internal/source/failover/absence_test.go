package failover

import (
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/status"
)

func TestAbsencesStartAfreshWhereNoShareIsFound(t *testing.T) {
	const hours = 9
	r := simulate(t, 1, 1000*time.Hour, hours*time.Hour+10*time.Minute, []mood{{Lasts: 55 * time.Minute}, {Lasts: 5 * time.Minute, Silent: true}}, []mood{{}})
	if len(r.moves) != 2*hours || r.moves[2*hours-1] > hours*time.Hour+time.Minute {
		t.Errorf("the moves were at %v", r.moves)
	}
}

func TestOneLostShareDoesNotKeepAbsencesDoubling(t *testing.T) {
	pools := []*fakePool{distantPool("a:1"), distantPool("b:1")}
	mine(t, setup{shareInterval: 1000 * time.Hour}, pools, func(m *testMiner) {
		wantJobOf := func(name string, within time.Duration) {
			time.Sleep(within)
			if job := locked(&m.mu, &m.job); job == nil || poolOf(job) != name {
				t.Fatalf("the job is %+v, want one of %s", job, name)
			}
		}
		wantJobOf("a:1", second)
		pools[0].refuse(always(staleError))
		m.Submit(t.Context(), m.find(locked(&m.mu, &m.job)))
		for range 6 {
			time.Sleep(20 * time.Minute)
			pools[0].set(silent)
			wantJobOf("b:1", 190*second)
			pools[0].set(healthy)
			wantJobOf("a:1", time.Minute)
		}
		if shares := m.describe()[0].Shares; shares[status.Stale] != 1 {
			t.Errorf("the shares are %v", shares)
		}
	})
}

func TestBackupThatPaysNothingIsTriedLessAndLessWhileThePoolPaysAPart(t *testing.T) {
	r := simulate(t, 1, 20*second, 8*time.Hour, []mood{{Rejected: 0.6}}, []mood{{Rejected: 1}})
	if shares := r.entries[1].status.Shares; shares[status.Rejected] > 25 {
		t.Errorf("the backup was given %v", shares)
	}
}

func TestDeadBackupIsNoProblemOnceThePoolInUseRecovers(t *testing.T) {
	r := simulate(t, 1, second, 20*time.Minute, []mood{{Lasts: time.Minute}, {Lasts: time.Minute, Stale: 0.5}, {}}, []mood{{Unreachable: true}})
	if len(r.problems) == 0 || r.minutes[19].problem {
		t.Errorf("the problems were %+v, and should have ended", r.problems)
	}
}

func TestEveryPoolIsTriedOftenWhileNonePays(t *testing.T) {
	const bad = 90 * time.Minute
	for healing := range 3 {
		pools := [][]mood{{{Rejected: 1}}, {{Ignored: 1}}, {{Stale: 1}}}
		pools[healing] = append(pools[healing], mood{})
		pools[healing][0].Lasts = bad
		r := simulate(t, 1, 5*second, bad+10*time.Minute, pools...)
		if wait := r.paidAt[uint64(healing+1)] - bad; wait < 0 || wait > 2*unpaidRound {
			t.Errorf("pool %d was first paid at %v after it had healed", healing, wait)
		}
	}
}

func TestThirdPoolIsReachedWhenSharesAreRare(t *testing.T) {
	r := simulate(t, 1, 5*time.Minute, 8*time.Hour, []mood{{Rejected: 1}}, []mood{{Rejected: 1}}, []mood{{}})
	if part, _ := paidIn(r.minutes[6*60:]); part < 0.7 {
		t.Errorf("%.2f was paid in the last two hours, with moves at %v", part, r.moves)
	}
}

func TestPoolThatDropsConnectionsCheaplyIsKept(t *testing.T) {
	pools := []*fakePool{distantPool("a:1"), distantPool("b:1")}
	mine(t, setup{shareInterval: time.Hour}, pools, func(m *testMiner) {
		for range 20 {
			m.wantNoProblem(45 * second)
			pools[0].hangUp()
		}
		if pools[1].attempts() > 0 {
			t.Error("the backup was dialled")
		}
	})
}

func TestForgottenLoginIsRenewedDespiteEarlierStaleShares(t *testing.T) {
	p := distantPool("a:1")
	p.jobPeriod = 30 * second
	p.refusal = func(_ *fakeConn, share int) string {
		switch {
		case share > 10:
			return `[24,"Unauthorized worker"]`
		case share == 8, share == 9:
			return staleError
		}
		return ""
	}
	mine(t, setup{shareInterval: time.Minute}, []*fakePool{p}, func(*testMiner) {
		if time.Sleep(16 * time.Minute); p.attempts() != 2 {
			t.Errorf("it logged in %d times", p.attempts())
		}
	})
}
