package failover

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/status"
)

const second = time.Second

var silences = map[string]mood{"says nothing": mute, "stops reading": deaf, "answers no share": aloof}

func alone(t *testing.T, s setup, test func(r *rig, p *fakePool)) {
	p := newPool("a:1")
	mine(t, s, []*fakePool{p}, func(r *rig) { test(r, p) })
}

func withBackup(t *testing.T, first mood, test func(r *rig, primary, backup *fakePool)) {
	primary, backup := newPool("a:1"), newPool("b:1")
	primary.mood = first
	mine(t, setup{}, []*fakePool{primary, backup}, func(r *rig) { test(r, primary, backup) })
}

func TestHealthyPoolIsNeverLeft(t *testing.T) {
	for _, pace := range []time.Duration{5 * second, time.Hour} {
		primary, backup := newPool("a:1"), newPool("b:1")
		primary.jobPeriod, primary.latency = 170*second, 9*second
		mine(t, setup{pace: pace}, []*fakePool{primary, backup}, func(*rig) {
			if time.Sleep(15 * time.Minute); primary.attempts() != 1 || backup.attempts() != 0 {
				t.Errorf("the pools were dialled %d and %d times", primary.attempts(), backup.attempts())
			}
		})
	}
}

func TestDroppedConnectionIsMadeAgainEveryTime(t *testing.T) {
	withBackup(t, healthy, func(r *rig, primary, backup *fakePool) {
		r.wantMining(primary, second)
		for range 50 {
			primary.hangUp()
			r.wantMining(primary, second)
		}
		if pools := r.describe(); pools[0].Reconnects != 50 || backup.attempts() != 0 || r.shares()[status.Lost] == 0 {
			t.Errorf("the pools are %+v", pools)
		}
	})
}

func TestDropsBetweenSharesDoNotAddUp(t *testing.T) {
	alone(t, setup{pace: time.Hour}, func(r *rig, p *fakePool) {
		for drop := range 20 {
			time.Sleep(2 * second)
			p.hangUp()
			if time.Sleep(second / 4); locked(&r.mu, &r.job) == nil {
				t.Fatalf("there is no job after drop %d", drop)
			}
		}
	})
}

func TestOutageIsRiddenOutWithCappedJitteredBackOff(t *testing.T) {
	alone(t, setup{}, func(r *rig, p *fakePool) {
		r.wantMining(p, second)
		p.fail(refusing)
		time.Sleep(2 * time.Minute)
		dials, pauses := locked(&p.mu, &p.dials), map[time.Duration]bool{}
		for i := 10; i < len(dials); i++ {
			pause := dials[i].Sub(dials[i-1])
			if pauses[pause] = true; pause < DefaultRetryPause/2 || pause > DefaultRetryPause {
				t.Errorf("it paused for %v", pause)
			}
		}
		if pool := r.describe()[0]; len(pauses) < 10 || locked(&r.mu, &r.job) != nil || pool.Up || pool.Active {
			t.Errorf("%d different pauses; the pool is %+v", len(pauses), pool)
		}
		r.wantLogged("connection refused", 1, 3)
		p.become(healthy)
		r.wantMining(p, 4*second)

		p.fail(refusing) // good work has reset the back-off
		time.Sleep(second / 2)
		p.become(healthy)
		r.wantMining(p, 1500*time.Millisecond)
	})
}

func TestSilentConnectionIsReplaced(t *testing.T) {
	for name, silence := range silences {
		t.Run(name, func(t *testing.T) {
			alone(t, setup{}, func(r *rig, p *fakePool) {
				r.wantMining(p, second)
				p.become(silence)
				for start := time.Now(); p.attempts() == 1; time.Sleep(second / 10) {
					if time.Since(start) > 11*second {
						t.Fatal("it is still connected")
					}
				}
				r.wantLogged("did not answer mining.submit in 10s", 1, 1)
			})
		})
	}
}

func TestUnansweredHandshakeIsTriedAgain(t *testing.T) {
	p := newPool("a:1")
	p.mood = mute
	mine(t, setup{}, []*fakePool{p}, func(r *rig) {
		time.Sleep(second)
		p.become(healthy)
		r.wantMining(p, 11*second)
	})
}

func TestBackupTakesOverAndGivesBack(t *testing.T) {
	for name, c := range map[string]struct {
		mood   mood
		within time.Duration
	}{
		"refuses":           {refusing, second},
		"refuses the login": {unwelcoming, second},
		"is a black hole":   {blackHole, 5 * second},
		"says nothing":      {mute, 11 * second},
		"stops reading":     {deaf, 11 * second},
		"answers no share":  {aloof, 11 * second},
		"sends no more":     {jobless, DefaultJobTimeout + second},
	} {
		t.Run(name, func(t *testing.T) {
			withBackup(t, healthy, func(r *rig, primary, backup *fakePool) {
				for range 3 {
					r.wantMining(primary, 45*second)
					primary.fail(c.mood)
					r.wantMining(backup, c.within)
					time.Sleep(5 * second)
					primary.become(healthy)
				}
				lost := r.shares()[status.Lost]
				r.wantMining(primary, 45*second)
				time.Sleep(2 * second)
				pools := r.describe()
				if !pools[0].Active || pools[1].Up || locked(&r.mu, &r.switches) != 6 || r.shares()[status.Lost] != lost {
					t.Errorf("the pools are %+v", pools)
				}
			})
		})
	}
}

// The pauses are random, so the worst case is added up rather than waited for.
func TestLongestWayBackToThePrimary(t *testing.T) {
	r := record{retryPause: DefaultRetryPause, returnDelay: DefaultReturnDelay, probation: DefaultReturnDelay}
	for range 10 {
		r.close(stint{began: time.Now(), wonBack: true, accepted: true}, errors.New("hung up"))
	}
	if longest := max(lastLoginPause, DefaultResponseTimeout+DefaultRetryPause) + r.probation; longest >= 45*second {
		t.Errorf("it can take %v", longest)
	}
}

func TestDeadPoolsAtTheStartArePassedOver(t *testing.T) {
	pools := []*fakePool{newPool("a:1"), newPool("b:1"), newPool("c:1"), newPool("d:1"), newPool("e:1"), newPool("f:1")}
	pools[0].mood, pools[1].mood, pools[2].mood, pools[3].mood = jobless, blackHole, refusing, mute
	mine(t, setup{}, pools, func(r *rig) {
		r.wantMining(pools[4], 14*second)
		time.Sleep(DefaultFirstJobTimeout)
		if r.wantLogged("sent no job in 30s", 1, 1); pools[5].attempts() != 0 {
			t.Error("a pool after the one in use was dialled")
		}
	})
}

func TestUnsteadyPrimaryDoesNotWinTheMinerBack(t *testing.T) {
	for primaryMood, maxSwitches := range map[mood]int{crashing: 1, aloof: 13} {
		withBackup(t, healthy, func(r *rig, primary, backup *fakePool) {
			r.wantMining(primary, second)
			primary.fail(refusing)
			r.wantMining(backup, second)
			primary.become(primaryMood)
			time.Sleep(15 * time.Minute)
			if n := locked(&r.mu, &r.switches); n > maxSwitches {
				t.Errorf("it changed pool %d times", n)
			}
		})
	}
}

func TestPoolOnProbationIsUsedWhenNoOtherWorks(t *testing.T) {
	withBackup(t, refusing, func(r *rig, primary, backup *fakePool) {
		r.wantMining(backup, second)
		primary.become(healthy)
		time.Sleep(second)
		if pools := r.describe(); !pools[0].Up || pools[0].Active {
			t.Errorf("the pools are %+v", pools)
		}
		backup.fail(refusing)
		r.wantMining(primary, second)
	})
}

func TestRedirectIsFollowedAndThenForgotten(t *testing.T) {
	login, target := newPool("a:1"), newPool("a:2")
	login.mood = redirecting
	mine(t, setup{listed: 1}, []*fakePool{login, target}, func(r *rig) {
		r.wantMining(target, 4*second)
		login.become(healthy)
		target.fail(refusing)
		r.wantMining(login, second)
	})
}

func TestRedirectLoopGivesWayToTheBackup(t *testing.T) {
	login, backup, target := newPool("a:1"), newPool("b:1"), newPool("a:2")
	login.mood, target.mood = redirecting, redirecting
	mine(t, setup{listed: 2}, []*fakePool{login, backup, target}, func(r *rig) { r.wantMining(backup, 15*second) })
}

func TestRefusedLoginIsExplainedAndNotHammered(t *testing.T) {
	p := newPool("a:1")
	p.mood = unwelcoming
	mine(t, setup{}, []*fakePool{p}, func(r *rig) {
		time.Sleep(time.Minute - second)
		if r.wantLogged("Unknown wallet", 1, 1); p.attempts() > 7 {
			t.Errorf("it logged in %d times", p.attempts())
		}
	})
}

func TestEndlessMessageCostsOneConnection(t *testing.T) {
	alone(t, setup{}, func(r *rig, p *fakePool) {
		r.wantMining(p, second)
		p.become(flooding)
		time.Sleep(p.jobPeriod)
		r.wantMining(p, second)
		r.wantLogged("more than 1048576 bytes", 1, 1)
	})
}

func TestAttemptsRunOut(t *testing.T) {
	alone(t, setup{Config: Config{Attempts: 3}}, func(r *rig, p *fakePool) {
		r.wantMining(p, second)
		p.fail(refusing)
		time.Sleep(time.Minute)
		if err := r.stop(); !errors.Is(err, ErrGaveUp) || !strings.Contains(err.Error(), "refused") || p.attempts() != 1+3 {
			t.Errorf("after %d connections: %v", p.attempts(), err)
		}
	})
}
