package failover

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/paid"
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

func TestPoolThatDoesNotPayGivesWayAndGetsANewLogin(t *testing.T) {
	for _, shareInterval := range []time.Duration{5 * time.Millisecond, second / 2} {
		whenUnpaid(t, shareInterval, func(m *testMiner, pools []*fakePool) {
			m.wantMining(pools[1], 8*second)
			m.wantHealth("degraded a:1/pool_not_paying/reduces b:1/pool_backup_in_use/reduces", second, 5*second)
			m.wantSaid("saying")
			pools[0].refuse(nil)
			m.wantMining(pools[0], DefaultReturnDelay)
			m.wantHealth("earning", second, 5*second)
			if pool := m.describe()[0]; pool.Failures != 0 || pools[0].attempts() != 2 || !strings.Contains(pool.LastError, "refused every share") {
				t.Errorf("after %d logins, the pool is %+v", pools[0].attempts(), pool)
			}
		}, "a:1", "b:1")
	}
}

func TestAbsencesStartAfreshOnceThePoolHasPaidForLong(t *testing.T) {
	whenUnpaid(t, second/4, func(m *testMiner, pools []*fakePool) {
		for _, c := range []struct{ absence, thenPays time.Duration }{
			{10 * second, time.Minute}, {20 * second, time.Minute}, {40 * second, 20 * time.Minute}, {10 * second, 0},
		} {
			pools[0].refuse(always(otherError))
			m.wantMining(pools[1], 8*second)
			pools[0].refuse(nil)
			left := time.Now()
			if m.wantMining(pools[0], time.Minute); (time.Since(left) - c.absence).Abs() > second {
				t.Errorf("it stayed away for %v, want %v", time.Since(left), c.absence)
			}
			time.Sleep(c.thenPays)
		}
	}, "a:1", "b:1")
}

func TestFewRareSharesAreEnough(t *testing.T) {
	const shareInterval = 30 * second
	whenUnpaid(t, shareInterval, func(m *testMiner, _ []*fakePool) {
		m.wantNoProblem(4*shareInterval + second)
		m.wantHealth("degraded a:1/pool_not_paying/reduces b:1/pool_backup_in_use/reduces", shareInterval, 0)
	}, "a:1", "b:1")
}

func TestPoolThatNeverPaysIsTriedLessAndLess(t *testing.T) {
	whenUnpaid(t, second/2, func(m *testMiner, pools []*fakePool) {
		m.wantMining(pools[1], 8*second)
		before := refusals(m.describe()[0])
		time.Sleep(30 * time.Minute)
		// The miner returns after 10, 20, 40, 80, 160, 320 and 640 s.
		if n, got := locked(&m.mu, &m.switches), m.describe(); n != 1+2*7 || refusals(got[0])-before > 2*7+1 {
			t.Errorf("after %d changes of pool, they are %+v", n, got)
		}
		if pools[0].connected() != 0 {
			t.Error("the pool is connected during its absence")
		}
	}, "a:1", "b:1")
}

func TestReloadEndsALongAbsence(t *testing.T) {
	whenUnpaid(t, second/2, func(m *testMiner, pools []*fakePool) {
		time.Sleep(12 * time.Minute)
		if problems := fmt.Sprint(m.health().Problems); !strings.Contains(problems, "minutes, or after lode reload") {
			t.Errorf("the problems are %s", problems)
		}
		pools[0].refuse(nil)
		m.setPools(pools...)
		m.wantMining(pools[0], DefaultReturnDelay+second)
	}, "a:1", "b:1")
}

func TestOnlyPoolGetsNewLoginsAtDoublingDelaysAndIsPaidAtOnce(t *testing.T) {
	whenUnpaid(t, second/2, func(m *testMiner, pools []*fakePool) {
		m.wantHealth("not_earning a:1/pool_not_paying/stops", 8*second, 400*second)
		dials := locked(&pools[0].mu, &pools[0].dials)
		if len(dials) != 8 {
			t.Fatalf("it logged in %d times", len(dials))
		}
		for i, want := 2, DefaultReturnDelay; i < len(dials); i, want = i+1, min(2*want, unpaidRound) {
			if delay := dials[i].Sub(dials[i-1]); (delay - want).Abs() > second {
				t.Errorf("login %d came after %v, want %v", i, delay, want)
			}
		}
		pools[0].refuse(nil)
		m.wantHealth("earning", second, time.Minute)
	}, "a:1")
}

func TestBestOfPoolsThatAllFallShortIsMined(t *testing.T) {
	for _, better := range []int{0, 1} {
		pools := [][]mood{{{Stale: 0.6}}, {{Stale: 0.6}}}
		pools[better] = []mood{{Stale: 0.2}}
		if part, _ := paidIn(simulate(t, 1, second, 2*time.Hour, pools...).minutes); part < 0.77 {
			t.Errorf("%.2f was paid, where pool %d pays 0.8", part, better)
		}
	}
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

func TestRefusalsAreOneProblemInThePoolsWordsEvenIfItHangsUp(t *testing.T) {
	for _, words := range []string{"Unauthorized worker", "Account suspended"} {
		for _, hangsUpAt := range []int{0, 2, 30} {
			p := distantPool("a:1")
			p.refusal = func(c *fakeConn, share int) string {
				if share == hangsUpAt {
					c.Close()
				}
				return fmt.Sprintf("[24,%q]", words)
			}
			mine(t, setup{Config: Config{Attempts: 1}, shareInterval: second / 20}, []*fakePool{p}, func(m *testMiner) {
				m.wantHealth("not_earning a:1/pool_not_paying/stops", 8*second, 90*second)
				if m.wantSaid(words); strings.Contains(m.health().Problems[0].Cure, "-a") || p.attempts() > 75 {
					t.Errorf("after %d logins, the health is %+v", p.attempts(), m.health())
				}
				if err := m.stop(); err != nil {
					t.Errorf("the refusals used up the retries: %v", err)
				}
			})
		}
	}
}

func TestBurstsOfStaleSharesAreNormal(t *testing.T) {
	p := distantPool("a:1")
	p.refusal = func(c *fakeConn, _ int) string {
		if time.Since(c.opened)%(135*second) < paid.BurstTime {
			return staleError
		}
		return ""
	}
	mine(t, setup{shareInterval: second / 20}, []*fakePool{p}, func(m *testMiner) {
		if m.wantNoProblem(10 * time.Minute); p.attempts() != 1 || m.shares()[status.Stale] < 350 {
			t.Errorf("after %d logins, the shares are %v", p.attempts(), m.shares())
		}
	})
}

func TestWrongAlgorithmIsSaidOnlyOfAPoolThatNeverPaid(t *testing.T) {
	alone(t, setup{}, func(m *testMiner, p *fakePool) {
		p.refuse(always(`[23,"Low difficulty share"]`))
		m.wantHealth("not_earning a:1/pool_wrong_algorithm/stops", 6*second, time.Minute)
		m.wantSaid("try -a other")
		p.refuse(nil)
		m.wantHealth("earning", second, 2*time.Minute)
		p.refuse(always(`[23,"Low difficulty share"]`))
		m.wantNoProblem(paid.BurstTime)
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
		m.wantMining(pools[1], 30*second)
		m.wantHealth("degraded a:1/pool_wrong_algorithm/reduces b:1/pool_backup_in_use/reduces", second, second)
		if m.wantSaid("check this pool's address and port"); strings.Contains(m.health().Problems[0].Cure, "try -a") {
			t.Error("it advises what would end the backup's pay")
		}
		pools[1].hangUp()
		for range 100 {
			time.Sleep(10 * time.Millisecond)
			m.wantSaid("check this pool's address and port")
		}
		pools[1].refuse(always(`[23,"Low difficulty share"]`))
		time.Sleep(10 * second)
		if problems := fmt.Sprint(m.health().Problems); !strings.Contains(problems, "try -a other") {
			t.Errorf("with no pool paying, the problems are %s", problems)
		}
	})
}

func TestWrongAlgorithmQuotesTheWordsThatShowIt(t *testing.T) {
	alone(t, setup{}, func(m *testMiner, p *fakePool) {
		p.refuse(func(_ *fakeConn, share int) string {
			return []string{`[23,"Low difficulty share"]`, `[20,"IP banned"]`}[share%2]
		})
		m.wantHealth("not_earning a:1/pool_wrong_algorithm/stops", 10*second, 0)
		for range 20 {
			time.Sleep(second / 4)
			m.wantSaid("Low difficulty share")
		}
	})
}
