package rig

import (
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/rig/fake"
	"github.com/lodeminer/lode/internal/rig/tables"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/paid"
	"github.com/lodeminer/lode/internal/status/statustest"
	"github.com/lodeminer/lode/work"
)

// inBlockRig runs a test of an algorithm whose table is new at every block. There is a card
// for each size of memory, which is given in tables.
func inBlockRig(t *testing.T, loadTime time.Duration, memories []float64, test func(*testing.T, *farm)) {
	t.Helper()
	inRig(t, fake.PerBlockSpec(), len(memories), func(t *testing.T, r *farm) {
		for i, card := range r.cards {
			card.Rate, card.LoadTime, card.Memory, card.OnSearch = 100, loadTime, uint64(memories[i]*fake.TableBytes), nil
		}
		test(t, r)
	})
}

// block gives the rig a job at a height, and lets a time pass.
func (r *farm) block(height int, lasts time.Duration) *work.Job {
	job := newJob(byte(height), height, 100)
	r.SetJob(job)
	pass(lasts)
	return job
}

func (r *farm) wantWaits(job *work.Job, waits ...time.Duration) {
	r.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	near := func(a, b time.Duration) bool { return (a - b).Abs() < time.Millisecond }
	if got := r.switches[job]; !slices.EqualFunc(got, waits, near) {
		r.t.Errorf("height %d was taken up after %v, want %v", job.Epoch.Number, got, waits)
	}
}

func TestTheNextHeightIsBuiltAheadWhateverCameBefore(t *testing.T) {
	const build = 2 * time.Second
	inBlockRig(t, build, []float64{3}, func(t *testing.T, r *farm) {
		r.start(nil)
		for _, step := range []struct {
			height      int
			lasts, wait time.Duration
		}{
			{500, 2 * build, build},
			{501, build / 2, 0},
			{502, 5 * build, build / 2}, // Its build goes on from where it was.
			{501, build, build},         // After a reorganisation, the next table is the last one.
			{502, build, 0},
			{503, build, 0},
			{90, 2 * build, build}, // as at another pool
			{91, build, 0},
			{503, 2 * build, build},
			{504, build, 0},
		} {
			r.wantWaits(r.block(step.height, step.lasts+time.Microsecond), step.wait)
		}
		r.wantHealth(status.RigEarning)
		if got := r.cards[0].Count(fake.Allocate); got != 2 {
			t.Errorf("%d tables were allocated", got)
		}
	})
}

func TestABuildAtEveryBlockIsNormal(t *testing.T) {
	inBlockRig(t, 20*time.Second, []float64{1.2}, func(t *testing.T, r *farm) {
		heard := new(builds)
		r.config.Observer = heard
		r.start(nil)
		r.block(1, time.Minute)
		events := r.eventCount()
		for i, seconds := range []time.Duration{120, 5, 3, 18, 30, 200, 8, 60, 25, 130} {
			r.block(2+i, 0)
			for range seconds / 2 {
				pass(2 * time.Second)
				r.wantHealth(status.RigEarning)
				if rate := r.Snapshot().Sustained().Total().Hashrate; rate < 70 || rate > 95 {
					t.Fatalf("the sustained rate is %v", rate)
				} else if told := r.Hashrate(); told != rate {
					t.Fatalf("the source is told a rate of %v, want %v", told, rate)
				}
			}
		}
		if unpaid := r.Snapshot().Unpaid; unpaid.Paid() < 0.999 || r.eventCount() != events || r.cards[0].Count(fake.Allocate) != 1 {
			t.Errorf("%v went unpaid, after %d allocations, with the log:\n%s", unpaid, r.cards[0].Count(fake.Allocate), r.logged())
		}
		if lines := len(statustest.Events[event.NewTable](&r.log)); lines != 11 {
			t.Errorf("11 heights had %d lines", lines)
		}
		heard.want(t, "begin 1", "end <nil>")

		r.cards[0].Corrupt() // A repair is not routine.
		pass(time.Second)
		heard.want(t, "begin 1", "end <nil>", "begin 11", "end <nil>")
	})
}

func TestBuildsThatTakeMostOfTheTimeAreAProblem(t *testing.T) {
	for lasts, verdict := range map[time.Duration]status.HealthState{25 * time.Second: status.RigDegraded, 15 * time.Second: status.RigNotEarning} {
		inBlockRig(t, 20*time.Second, []float64{1.2}, func(t *testing.T, r *farm) {
			r.start(nil)
			r.block(1, time.Minute)
			for height := range 20 {
				r.block(2+height, lasts)
			}
			r.wantHealth(verdict, "device_slow_builds card0")
			if unpaid := r.Snapshot().Unpaid; unpaid[paid.DeviceDown] < 0.1 {
				t.Errorf("only %v went unpaid", unpaid)
			}
			pass(5 * time.Minute)
			r.wantHealth(status.RigEarning)
		})
	}
}

func TestARoutineBuildThatHangsIsReported(t *testing.T) {
	inBlockRig(t, time.Second, []float64{1.2}, func(_ *testing.T, r *farm) {
		r.start(nil)
		r.block(1, time.Minute)
		r.cards[0].Break(fake.Load, fake.Hang)
		r.block(2, time.Minute)
		r.block(3, setupTimeout-time.Minute+2*time.Second)
		r.wantHealth(status.RigNotEarning, "device_failed card0")
		r.wantFailure("card0", "hung")
	})
}

func TestACardWithNothingToSearchIsNotTakenToBeBuilding(t *testing.T) {
	inBlockRig(t, time.Second, []float64{3}, func(_ *testing.T, r *farm) {
		job := newJob(1, 1, 100)
		job.Space = &work.Header{Message: make([]byte, 32), Prefix: work.NoncePrefix{Bits: 56}}
		r.start(job)
		pass(10 * time.Second)
		r.want(status.Idle)
		r.SetJob(nil)
		pass(time.Second)
		r.want(status.Idle)
		if told := r.Hashrate(); told != 0 {
			r.t.Errorf("the source is told a rate of %v", told)
		}
	})
}

func TestASlowCardIsNoticedAcrossALeapInHeight(t *testing.T) {
	inBlockRig(t, time.Second, []float64{3}, func(_ *testing.T, r *farm) {
		r.start(nil)
		r.block(100, time.Minute)
		r.cards[0].SlowDown(60)
		r.block(200, 2*time.Minute)
		r.wantHealth(status.RigDegraded, "device_slow card0")
	})
}

func TestCardsTakeTurnsToBuildAhead(t *testing.T) {
	const build = 10 * time.Second
	inBlockRig(t, build, []float64{3, 3, 1.2}, func(_ *testing.T, r *farm) {
		r.plan.SerialDAG = true
		r.start(nil)
		r.wantWaits(r.block(1, time.Minute), build, 2*build, 3*build)
		r.wantWaits(r.block(2, time.Minute), 0, 0, build)
	})
}

func TestACPUBuildsATableAtEveryBlockOnlyIfItIsToldTo(t *testing.T) {
	inBlockRig(t, time.Second, []float64{0, 0}, func(t *testing.T, r *farm) {
		r.cards[0].CPU, r.cards[1].CPU, r.devices[1].Dataset = true, true, tables.Full
		r.start(nil)
		r.block(1, 10*time.Second)
		r.wantWaits(r.block(2, 10*time.Second), 0, time.Second)
		if auto, full := r.cards[0], r.cards[1]; auto.Count(fake.Allocate) != 0 || !r.card(0).Light || full.Builds() != 2 {
			t.Errorf("one CPU allocated %d tables, and the other built %d", auto.Count(fake.Allocate), full.Builds())
		}
	})
}

func TestMemoryStaysFlatOverAThousandTables(t *testing.T) {
	inBlockRig(t, 100*time.Millisecond, []float64{3, 1.2, 0.75}, func(t *testing.T, r *farm) {
		r.config.Log = nil
		r.start(nil)
		mine := func(from, count int) (heap int64, goroutines int) {
			for height := range count {
				r.block(from+height, 150*time.Millisecond)
			}
			r.mu.Lock()
			r.shares, r.switches = nil, map[*work.Job][]time.Duration{}
			r.mu.Unlock()
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			return int64(stats.HeapAlloc), runtime.NumGoroutine()
		}
		heap, goroutines := mine(0, 256) // The manager now remembers each of the 256 headers.
		laterHeap, laterGoroutines := mine(256, 1000)
		if laterHeap-heap > 64<<10 || laterGoroutines > goroutines {
			t.Errorf("the heap grew by %d bytes, and the goroutines from %d to %d", laterHeap-heap, goroutines, laterGoroutines)
		}
		for i, want := range []uint64{2 * fake.TableBytes, fake.TableBytes, fake.TableBytes * 3 / 4} {
			if card := r.cards[i]; card.TableBytes() != want || card.Builds() < 1256 {
				t.Errorf("after %d builds, %s holds %d bytes", card.Builds(), card.ID, card.TableBytes())
			}
		}
	})
}
