package rig

import (
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/rig/fake"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/statustest"
	"github.com/lodeminer/lode/work"
)

func TestHealthyRigNeverHasAProblem(t *testing.T) {
	inRig(t, fake.DatasetSpec(), 2, func(t *testing.T, r *farm) {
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
		if len(r.log.Records(slog.LevelWarn)) > 0 {
			t.Error(r.logged())
		}
	})
}

func TestEachChangeOfHealthIsLoggedOnce(t *testing.T) {
	inRig(t, fake.Spec(), 2, func(t *testing.T, r *farm) {
		r.start(newJob(1, 0, 100))
		pass(5 * time.Second)
		r.cards[1].Break(fake.Search, fake.Error)
		pass(5 * time.Second) // through two restarts
		r.wantHealth(status.RigDegraded, "device_failed card1")
		r.cards[1].Release()
		pass(time.Minute)
		r.wantHealth(status.RigEarning)

		r.wantProblem(status.DeviceFailed, "card1", "The device failed (searching: the card fell off the bus).")
		began, ended := statustest.Events[event.ProblemBegan](&r.log), statustest.Events[event.ProblemEnded](&r.log)
		want := []event.Health{{State: status.RigEarning}, {State: status.RigDegraded}, {State: status.RigEarning}}
		if len(began) != 1 || len(ended) != 1 || !slices.Equal(statustest.Events[event.Health](&r.log), want) {
			t.Errorf("the log has\n%s", r.logged())
		}
	})
}

func TestLackOfJobsThatNothingExplains(t *testing.T) {
	inRig(t, fake.Spec(), 1, func(_ *testing.T, r *farm) {
		r.config.Problems = new(status.Problems)
		r.start(nil)
		pass(45*time.Second - time.Second)
		r.wantHealth(status.RigStarting)
		pass(2 * time.Second)
		r.wantHealth(status.RigNotEarning, "no_work")

		r.config.Problems.Raise(status.Problem{Code: status.PoolDown, Impact: status.Stops, Text: "Down.", Cure: "Wait."})
		pass(2 * time.Second)
		r.wantHealth(status.RigNotEarning, "pool_down")
	})
}

func TestJobsThatRunOutAreAProblem(t *testing.T) {
	inRig(t, fake.Spec(), 1, func(_ *testing.T, r *farm) {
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
