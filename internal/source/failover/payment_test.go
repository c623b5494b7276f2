package failover

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/status"
)

const (
	otherError = `[20,"Internal error"]`
	staleError = `[21,"Job not found"]`
)

func always(answer string) refusal { return func(*fakeConn, int) string { return answer } }

// distantPool has the latency that tells its stale shares from unsent ones, and
// ends no job, so that there are none of those.
func distantPool(name string) *fakePool {
	p := newPool(name)
	p.latency, p.keepsJobs = 20*time.Millisecond, true
	return p
}

// whenUnpaid runs a test for each way to refuse, from the moment at which the
// first pool stops paying. --retries is as low as it can be.
func whenUnpaid(t *testing.T, shareInterval time.Duration, test func(m *testMiner, pools []*fakePool), names ...string) {
	for _, answer := range []string{otherError, staleError} {
		t.Run(answer, func(t *testing.T) {
			var pools []*fakePool
			for _, name := range names {
				pools = append(pools, distantPool(name))
			}
			mine(t, setup{Config: Config{Attempts: 1}, shareInterval: shareInterval}, pools, func(m *testMiner) {
				m.wantMining(pools[0], second+2*shareInterval)
				pools[0].refuse(always(answer))
				test(m, pools)
				if err := m.stop(); err != nil {
					t.Error(err)
				}
			})
		})
	}
}

func refusals(pool status.Pool) uint64 {
	return pool.Shares[status.Rejected] + pool.Shares[status.Stale]
}

func TestPoolThatDoesNotPayGetsANewLoginAndThenGivesWay(t *testing.T) {
	for _, shareInterval := range []time.Duration{5 * time.Millisecond, second / 2} {
		whenUnpaid(t, shareInterval, func(m *testMiner, pools []*fakePool) {
			m.wantHealth("not_earning a:1/pool_not_paying/stops", 10*second, 0)
			m.wantSaid("saying")
			if m.wantMining(pools[1], 6*second); pools[0].attempts() < 2 {
				t.Error("there was no new login")
			}
			m.wantHealth("degraded a:1/pool_not_paying/reduces b:1/pool_backup_in_use/reduces", second, firstSuspension)
			pools[0].refuse(nil)
			m.wantMining(pools[0], DefaultReturnDelay+second)
			m.wantHealth("earning", 0, 5*second)
			if pool := m.describe()[0]; pool.Failures != 0 || !strings.Contains(pool.LastError, "refused every share") {
				t.Errorf("the pool is %+v", pool)
			}
		}, "a:1", "b:1")
	}
}

func TestNewLoginThatCuresItLeavesTheBackupAlone(t *testing.T) {
	whenUnpaid(t, second/4, func(m *testMiner, pools []*fakePool) {
		for range 3 { // steady pay makes each the first
			broken := time.Now()
			pools[0].refuse(func(c *fakeConn, _ int) string {
				if c.opened.Before(broken) {
					return otherError
				}
				return ""
			})
			time.Sleep(second)
			m.wantMining(pools[0], unpaidTime+second)
			m.wantHealth("earning", 0, steadyUse+second)
		}
		if pools[0].attempts() != 4 || pools[1].attempts() != 0 {
			t.Errorf("the pools were dialled %d and %d times", pools[0].attempts(), pools[1].attempts())
		}
	}, "a:1", "b:1")
}

func TestTenRareSharesAreTheSign(t *testing.T) {
	const shareInterval = 30 * second
	whenUnpaid(t, shareInterval, func(m *testMiner, pools []*fakePool) {
		m.wantNoProblem(9*shareInterval + second)
		m.wantHealth("not_earning a:1/pool_not_paying/stops", shareInterval, 0)
		if m.wantMining(pools[1], 8*shareInterval); refusals(m.describe()[0]) != 15 {
			t.Errorf("the pool is %+v", m.describe()[0])
		}
	}, "a:1", "b:1")
}

func TestPoolThatNeverPaysIsTriedLessAndLess(t *testing.T) {
	whenUnpaid(t, second/2, func(m *testMiner, pools []*fakePool) {
		time.Sleep(30 * time.Minute)
		// It is suspended for 20, 40, 80, 160, 320, 640 and 1,200 s.
		if n, got := locked(&m.mu, &m.switches), m.describe(); n != 1+2*6 || refusals(got[0]) > got[1].Shares[status.Accepted]/25 {
			t.Errorf("after %d changes of pool, they are %+v", n, got)
		}
		if pools[0].connected() != 0 {
			t.Error("the suspended pool is connected")
		}
	}, "a:1", "b:1")
}

func TestOnlyPoolGetsNewLoginsAtDoublingDelaysAndIsPaidAtOnce(t *testing.T) {
	whenUnpaid(t, second/2, func(m *testMiner, pools []*fakePool) {
		m.wantHealth("not_earning a:1/pool_not_paying/stops", 10*second, 400*second)
		dials := locked(&pools[0].mu, &pools[0].dials)
		if len(dials) != 7 {
			t.Fatalf("it logged in %d times", len(dials))
		}
		for i, want := 3, firstSuspension; i < len(dials); i, want = i+1, 2*want {
			if delay := dials[i].Sub(dials[i-1]); (delay - want).Abs() > second {
				t.Errorf("login %d came after %v, want %v", i, delay, want)
			}
		}
		pools[0].refuse(nil)
		m.wantHealth("earning", second, 2*periodTime)
	}, "a:1")
}

func TestBackupIsStillTriedWhileAPoolThatDoesNotPayIsMined(t *testing.T) {
	whenUnpaid(t, second/2, func(m *testMiner, pools []*fakePool) {
		pools[1].set(unreachable)
		m.wantHealth("not_earning a:1/pool_not_paying/stops b:1/pool_down/harmless", 20*second, 3*time.Minute)
		pools[1].set(healthy)
		m.wantMining(pools[1], DefaultRetryPause+second)
	}, "a:1", "b:1")
}

func TestThirdPoolIsUsedWhenTwoDoNotPay(t *testing.T) {
	whenUnpaid(t, second/2, func(m *testMiner, pools []*fakePool) {
		pools[1].refuse(always(staleError))
		m.wantMining(pools[2], 30*second)
		pools[0].refuse(nil)
		m.wantHealth("earning", time.Minute, 5*second)
	}, "a:1", "b:1", "c:1")
}

func TestPoolThatPaysOnlyJustAfterALoginGivesWay(t *testing.T) {
	whenUnpaid(t, second/4, func(m *testMiner, pools []*fakePool) {
		pools[0].refuse(func(_ *fakeConn, share int) string {
			if share > 3 {
				return otherError
			}
			return ""
		})
		m.wantMining(pools[1], 30*second)
	}, "a:1", "b:1")
}

func TestHangingUpAfterRefusalsUsesNoRetries(t *testing.T) {
	whenUnpaid(t, second/100, func(m *testMiner, pools []*fakePool) {
		pools[0].refuse(always(`[24,"Unauthorized worker"]`))
		time.Sleep(time.Minute)
		if health := m.health(); health.State != status.RigNotEarning || pools[0].attempts() > 50 {
			t.Errorf("after %d logins, the health is %+v", pools[0].attempts(), health)
		}
	}, "a:1")
}

func TestBurstsOfStaleSharesAreNormal(t *testing.T) {
	p := distantPool("a:1")
	p.refusal = func(c *fakeConn, _ int) string {
		if time.Since(c.opened)%time.Minute < 6*second {
			return staleError
		}
		return ""
	}
	mine(t, setup{shareInterval: second / 20}, []*fakePool{p}, func(m *testMiner) {
		if m.wantNoProblem(4 * time.Minute); p.attempts() != 1 || m.shares()[status.Stale] < 400 {
			t.Errorf("after %d logins, the shares are %v", p.attempts(), m.shares())
		}
	})
}

func TestWrongAlgorithmIsSaidOnlyOfAPoolThatNeverPaid(t *testing.T) {
	alone(t, setup{}, func(m *testMiner, p *fakePool) {
		p.refuse(always(`[23,"Low difficulty share"]`))
		m.wantHealth("not_earning a:1/pool_wrong_algorithm/stops", 3*second, time.Minute)
		m.wantSaid("try -a other")
		p.refuse(nil)
		m.wantHealth("earning", second, second)
		p.refuse(always(`[23,"Low difficulty share"]`))
		m.wantNoProblem(unpaidTime - second)
		m.wantHealth("not_earning a:1/pool_not_paying/stops", 2*second, time.Minute)
	})
}

func TestAnotherAlgorithmIsAdvisedOnceThePayingBackupIsDown(t *testing.T) {
	pools := []*fakePool{distantPool("a:1"), distantPool("b:1")}
	pools[0].refuse(always(`[23,"Low difficulty share"]`))
	mine(t, setup{}, pools, func(m *testMiner) {
		m.wantMining(pools[1], 30*second)
		time.Sleep(5 * second)
		m.wantSaid("check this pool's address and port")
		pools[1].fail(unreachable)
		time.Sleep(time.Minute)
		m.wantSaid("try -a other")
	})
}

func TestAnotherAlgorithmIsNotAdvisedWhileABackupPaysForThisOne(t *testing.T) {
	pools := []*fakePool{distantPool("a:1"), distantPool("b:1")}
	pools[0].refuse(always(`[23,"Low difficulty share"]`))
	mine(t, setup{}, pools, func(m *testMiner) {
		m.wantHealth("not_earning a:1/pool_wrong_algorithm/stops", 4*second, 0)
		m.wantSaid("try -a other")
		m.wantMining(pools[1], 30*second)
		m.wantHealth("degraded a:1/pool_wrong_algorithm/reduces b:1/pool_backup_in_use/reduces", second, 0)
		if m.wantSaid("check this pool's address and port"); strings.Contains(m.health().Problems[0].Cure, "try -a") {
			t.Error("it advises what would end the backup's pay")
		}
		pools[1].hangUp()
		for range 100 {
			time.Sleep(10 * time.Millisecond)
			m.wantSaid("check this pool's address and port")
		}
		pools[1].refuse(always(`[23,"Low difficulty share"]`))
		time.Sleep(unpaidTime + 2*second)
		if problems := fmt.Sprint(m.health().Problems); !strings.Contains(problems, "try -a other") {
			t.Errorf("with no pool paying, the problems are %s", problems)
		}
	})
}
