package failover

import (
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/status"
)

const second = time.Second

var silences = map[string]behavior{"says nothing": silent, "stops reading": notReading, "answers no share": ignoringShares}

func alone(t *testing.T, s setup, test func(m *testMiner, p *fakePool)) {
	p := newPool("a:1")
	mine(t, s, []*fakePool{p}, func(m *testMiner) { test(m, p) })
}

func withBackup(t *testing.T, first behavior, test func(m *testMiner, primary, backup *fakePool)) {
	primary, backup := newPool("a:1"), newPool("b:1")
	primary.behavior = first
	mine(t, setup{}, []*fakePool{primary, backup}, func(m *testMiner) { test(m, primary, backup) })
}

func TestHealthyPoolIsNeverLeft(t *testing.T) {
	for _, shareInterval := range []time.Duration{5 * second, time.Hour} {
		primary, backup := newPool("a:1"), newPool("b:1")
		primary.jobPeriod, primary.latency = 170*second, 9*second
		mine(t, setup{shareInterval: shareInterval}, []*fakePool{primary, backup}, func(*testMiner) {
			if time.Sleep(15 * time.Minute); primary.attempts() != 1 || backup.attempts() != 0 {
				t.Errorf("the pools were dialled %d and %d times", primary.attempts(), backup.attempts())
			}
		})
	}
}

func TestDroppedConnectionIsMadeAgainEveryTime(t *testing.T) {
	withBackup(t, healthy, func(m *testMiner, primary, backup *fakePool) {
		m.wantMining(primary, second)
		for range 50 {
			primary.hangUp()
			m.wantMining(primary, second)
		}
		if pools := m.describe(); pools[0].Reconnects != 50 || backup.attempts() != 0 || m.shares()[status.Lost] == 0 {
			t.Errorf("the pools are %+v", pools)
		}
	})
}

func TestDropsBetweenSharesDoNotAddUp(t *testing.T) {
	alone(t, setup{shareInterval: time.Hour}, func(m *testMiner, p *fakePool) {
		for drop := range 20 {
			time.Sleep(2 * second)
			p.hangUp()
			if time.Sleep(second / 4); locked(&m.mu, &m.job) == nil {
				t.Fatalf("there is no job after drop %d", drop)
			}
		}
	})
}

func TestOutageIsRiddenOutWithCappedJitteredBackOff(t *testing.T) {
	alone(t, setup{}, func(m *testMiner, p *fakePool) {
		m.wantMining(p, second)
		p.fail(unreachable)
		time.Sleep(2 * time.Minute)
		dials, pauses := locked(&p.mu, &p.dials), map[time.Duration]bool{}
		for i := 10; i < len(dials); i++ {
			pause := dials[i].Sub(dials[i-1])
			if pauses[pause] = true; pause < DefaultRetryPause/2 || pause > DefaultRetryPause {
				t.Errorf("it paused for %v", pause)
			}
		}
		if pool := m.describe()[0]; len(pauses) < 10 || locked(&m.mu, &m.job) != nil || pool.Up || pool.Active {
			t.Errorf("%d different pauses; the pool is %+v", len(pauses), pool)
		}
		m.wantSaid("connection refused")
		if warnings := m.log.Records(slog.LevelWarn); len(warnings) != 1 {
			t.Errorf("the warnings are %v", warnings)
		}
		p.set(healthy)
		m.wantMining(p, 4*second)

		p.fail(unreachable) // good work has reset the back-off
		time.Sleep(second / 2)
		p.set(healthy)
		m.wantMining(p, 1500*time.Millisecond)
	})
}

func TestSilentConnectionIsReplaced(t *testing.T) {
	for name, silence := range silences {
		t.Run(name, func(t *testing.T) {
			alone(t, setup{}, func(m *testMiner, p *fakePool) {
				m.wantMining(p, second)
				p.set(silence)
				for start := time.Now(); p.attempts() == 1; time.Sleep(second / 10) {
					if time.Since(start) > 11*second {
						t.Fatal("it is still connected")
					}
				}
				m.wantOneWarning("did not answer mining.submit in 10s")
			})
		})
	}
}

func TestUnansweredHandshakeIsTriedAgain(t *testing.T) {
	p := newPool("a:1")
	p.behavior = silent
	mine(t, setup{}, []*fakePool{p}, func(m *testMiner) {
		time.Sleep(second)
		p.set(healthy)
		m.wantMining(p, 11*second)
	})
}

func TestBackupTakesOverAndGivesBack(t *testing.T) {
	for name, c := range map[string]struct {
		behavior behavior
		within   time.Duration
	}{
		"refuses":           {unreachable, second},
		"refuses the login": {refusingLogin, second},
		"is a black hole":   {blackHole, 5 * second},
		"says nothing":      {silent, 11 * second},
		"stops reading":     {notReading, 11 * second},
		"answers no share":  {ignoringShares, 11 * second},
		"sends no more":     {jobless, DefaultJobTimeout + second},
	} {
		t.Run(name, func(t *testing.T) {
			withBackup(t, healthy, func(m *testMiner, primary, backup *fakePool) {
				for range 3 {
					m.wantMining(primary, 45*second)
					primary.fail(c.behavior)
					m.wantMining(backup, c.within)
					time.Sleep(5 * second)
					primary.set(healthy)
				}
				lost := m.shares()[status.Lost]
				m.wantMining(primary, 45*second)
				m.wantHealth("earning", 3*time.Minute, 2*second)
				pools := m.describe()
				if !pools[0].Active || pools[1].Up || locked(&m.mu, &m.switches) != 6 || m.shares()[status.Lost] != lost {
					t.Errorf("the pools are %+v", pools)
				}
			})
		})
	}
}

func TestDeadPoolsAtTheStartArePassedOver(t *testing.T) {
	pools := []*fakePool{newPool("a:1"), newPool("b:1"), newPool("c:1"), newPool("d:1"), newPool("e:1"), newPool("f:1")}
	pools[0].behavior, pools[1].behavior, pools[2].behavior, pools[3].behavior = jobless, blackHole, unreachable, silent
	mine(t, setup{}, pools, func(m *testMiner) {
		m.wantMining(pools[4], 14*second)
		time.Sleep(DefaultFirstJobTimeout)
		if !strings.Contains(m.describe()[0].LastError, "sent no job in 30s") {
			t.Errorf("the pools are %+v", m.describe())
		}
		if pools[5].attempts() != 0 {
			t.Error("a pool after the one in use was dialled")
		}
	})
}

func TestUnsteadyPrimaryIsSeldomReturnedTo(t *testing.T) {
	for primaryBehavior, maxSwitches := range map[behavior]int{crashing: 1, ignoringShares: 1 + 2*7} {
		withBackup(t, healthy, func(m *testMiner, primary, backup *fakePool) {
			m.wantMining(primary, second)
			primary.fail(unreachable)
			m.wantMining(backup, second)
			primary.set(primaryBehavior)
			time.Sleep(15 * time.Minute)
			if n := locked(&m.mu, &m.switches); n > maxSwitches {
				t.Errorf("it changed pool %d times", n)
			}
		})
	}
}

func TestReturnDelayIsSkippedWhenNoOtherPoolWorks(t *testing.T) {
	withBackup(t, unreachable, func(m *testMiner, primary, backup *fakePool) {
		m.wantMining(backup, second)
		primary.set(healthy)
		time.Sleep(second)
		if pools := m.describe(); !pools[0].Up || pools[0].Active {
			t.Errorf("the pools are %+v", pools)
		}
		backup.fail(unreachable)
		m.wantMining(primary, second)
	})
}

func TestRedirectIsFollowedAndThenForgotten(t *testing.T) {
	login, target := newPool("a:1"), newPool("a:2")
	login.behavior = redirecting
	mine(t, setup{listed: 1}, []*fakePool{login, target}, func(m *testMiner) {
		m.wantMining(target, 4*second)
		login.set(healthy)
		target.fail(unreachable)
		m.wantMining(login, second)
	})
}

func TestRedirectLoopGivesWayToTheBackup(t *testing.T) {
	login, backup, target := newPool("a:1"), newPool("b:1"), newPool("a:2")
	login.behavior, target.behavior = redirecting, redirecting
	mine(t, setup{listed: 2}, []*fakePool{login, backup, target}, func(m *testMiner) { m.wantMining(backup, 15*second) })
}

func TestRefusedLoginIsExplainedAndNotHammered(t *testing.T) {
	p := newPool("a:1")
	p.behavior = refusingLogin
	mine(t, setup{}, []*fakePool{p}, func(m *testMiner) {
		time.Sleep(time.Minute - second)
		if m.wantSaid("Unknown wallet"); p.attempts() > 7 {
			t.Errorf("it logged in %d times", p.attempts())
		}
	})
}

func TestEndlessMessageCostsOneConnection(t *testing.T) {
	alone(t, setup{}, func(m *testMiner, p *fakePool) {
		m.wantMining(p, second)
		p.set(flooding)
		time.Sleep(p.jobPeriod)
		m.wantMining(p, second)
		m.wantOneWarning("more than 1048576 bytes")
	})
}

func TestAttemptsRunOut(t *testing.T) {
	alone(t, setup{Config: Config{Attempts: 3}}, func(m *testMiner, p *fakePool) {
		m.wantMining(p, second)
		p.fail(unreachable)
		time.Sleep(time.Minute)
		if err := m.stop(); !errors.Is(err, ErrGaveUp) || !strings.Contains(err.Error(), "refused") || p.attempts() != 1+3 {
			t.Errorf("after %d connections: %v", p.attempts(), err)
		}
	})
}
