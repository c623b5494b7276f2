package miner

import (
	"strings"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/rig/fake"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/work"
)

func TestHealthyRigNeverHasAProblem(t *testing.T) {
	inRig(t, fake.DatasetSpec(), 2, func(t *testing.T, r *rig) {
		r.cards[0].LoadTime, r.cards[1].LoadTime = time.Minute, 2*time.Minute
		r.start(nil)
		pass(5 * time.Second)
		r.SetJob(newJob(0, 3, 100))
		pass(5 * time.Second)
		r.wantHealth(status.RigStarting)
		for i := range 20 {
			r.SetJob(newJob(byte(i), 3+i/8, 100))
			pass(30 * time.Second)
		}
		r.wantHealth(status.RigEarning)
		if strings.Contains(r.logged(), "problem") || strings.Contains(r.logged(), "WARN") {
			t.Error(r.logged())
		}
	})
}

func TestEachChangeOfHealthIsLoggedOnce(t *testing.T) {
	inRig(t, fake.Spec(), 2, func(t *testing.T, r *rig) {
		r.start(newJob(1, 0, 100))
		pass(5 * time.Second)
		r.cards[1].Break(fake.Search, fake.Error)
		pass(5 * time.Second) // through two restarts
		r.wantHealth(status.RigDegraded, "device_failed card1")
		r.cards[1].Release()
		pass(time.Minute)
		r.wantHealth(status.RigEarning)

		r.wantLog("level=WARN", "problem: The device failed (searching: the card fell off the bus).", "code=device_failed device=card1 cure=")
		for text, want := range map[string]int{"problem: ": 1, "problem over": 1, "state=degraded": 1, "state=earning": 2} {
			if got := strings.Count(r.logged(), text); got != want {
				t.Errorf("%q is logged %d times:\n%s", text, got, r.logged())
			}
		}
	})
}

func TestLackOfJobsThatNothingExplains(t *testing.T) {
	inRig(t, fake.Spec(), 1, func(_ *testing.T, r *rig) {
		r.config.Problems = new(status.Problems)
		r.start(nil)
		pass(noWorkAfter - time.Second)
		r.wantHealth(status.RigStarting)
		pass(2 * time.Second)
		r.wantHealth(status.RigNotEarning, "no_work")

		r.config.Problems.Raise(status.Problem{Code: status.PoolDown, Impact: status.Stops, Text: "Down.", Cure: "Wait."})
		pass(2 * time.Second)
		r.wantHealth(status.RigNotEarning, "pool_down")
	})
}

func TestJobsThatRunOutAreAProblem(t *testing.T) {
	inRig(t, fake.Spec(), 1, func(_ *testing.T, r *rig) {
		job := newJob(1, 0, 100)
		job.Space = &work.Header{Message: make([]byte, 32), Prefix: work.NoncePrefix{Bits: 56}}
		r.start(job)
		pass(time.Hour)
		r.wantHealth(status.RigNotEarning, "work_exhausted")
		r.SetJob(newJob(2, 0, 100))
		pass(5 * time.Second)
		r.wantHealth(status.RigDegraded, "work_exhausted")
		pass(time.Minute)
		r.wantHealth(status.RigEarning)
	})
}
