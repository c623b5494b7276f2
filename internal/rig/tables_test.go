package rig

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/rig/fake"
	"github.com/lodeminer/lode/internal/rig/tables"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/statustest"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// These repeat the times and limits of package tables.
const (
	lookaheadDelay = 3 * time.Second
	cacheRetry     = 5 * time.Second
	pastLife       = 30 * time.Second
	repairEvery    = time.Minute
	alternation    = 5 * time.Minute
	maxPast        = 2
)

func TestNoShareComesFromTheWrongDataset(t *testing.T) {
	inRig(t, fake.DatasetSpec(), 8, func(t *testing.T, r *farm) {
		for i, card := range r.cards {
			card.LoadTime = time.Duration(i) * 20 * time.Millisecond
		}
		r.start(nil)
		for i := range 40 {
			r.SetJob(newJob(byte(i), i*i%5, 4))
			time.Sleep(time.Duration(i%8) * 30 * time.Millisecond)
		}
		for _, card := range r.Snapshot().Devices {
			if card.Shares[status.Accepted] == 0 || card.Shares[status.Invalid] != 0 || card.Fault != "" {
				t.Errorf("the card is %+v", card)
			}
		}
	})
}

func TestSmallCardSitsOutAnEpoch(t *testing.T) {
	inRig(t, fake.DatasetSpec(), 2, func(_ *testing.T, r *farm) {
		r.cards[0].Memory, r.cards[1].Memory = 4*64<<20, 8*64<<20 // up to epochs 3 and 7
		r.start(newJob(1, 3, 16))
		pass(30 * time.Second)
		r.want(status.Mining, status.Mining)
		statustest.Want(t, &r.log, func(e event.DatasetNotPrepared) bool { return e.Device == "card0" })

		r.SetJob(newJob(2, 4, 16))
		pass(30 * time.Second)
		r.want(status.Failed, status.Mining)
		r.wantFailure("card0", "335544320 bytes of 268435456")

		r.SetJob(newJob(3, 2, 16))
		pass(30 * time.Second)
		r.want(status.Mining, status.Mining)

		r.SetJob(newJob(4, 8, 16))
		pass(time.Hour)
		r.wantHealth(status.RigNotEarning, "device_unfit card0", "device_unfit card1")
		r.SetJob(newJob(5, 3, 16))
		pass(10 * time.Second)
		r.wantHealth(status.RigEarning)
	})
}

func TestSmallCardIsToldBeforeTheCacheIsBuilt(t *testing.T) {
	spec := fake.DatasetSpec()
	spec.Datasets.Load = func(ctx context.Context, _ work.Epoch) (*kernels.Dataset, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	inRig(t, spec, 2, func(_ *testing.T, r *farm) {
		r.cards[0].Memory = 4 * 64 << 20 // up to epoch 3
		r.start(newJob(1, 4, 16))
		pass(time.Second)
		r.want(status.Failed, status.BuildingDAG)
	})
}

func TestPreparationThatWillNotStopIsAHang(t *testing.T) {
	inRig(t, fake.DatasetSpec(), 1, func(_ *testing.T, r *farm) {
		r.cards[0].Break(fake.Prepare, fake.Hang)
		r.start(newJob(1, 0, 16))
		pass(time.Minute)
		r.want(status.Mining)
		r.SetJob(newJob(2, 1, 16))
		r.awaitState(0, status.Failed, 17*time.Second)
		r.wantFailure("card0", "hung for 15s while preparing the next dataset")
	})
}

// alternate has the pool go round some epochs, and returns the part of that
// time for which the first card mined.
func (r *farm) alternate(stay time.Duration, jobs int, epochs ...int) float64 {
	before := r.card(0).Hashes
	for i := range jobs {
		r.SetJob(newJob(byte(i), epochs[i%len(epochs)], 1000))
		pass(stay)
	}
	return float64(r.card(0).Hashes-before) / r.cards[0].Rate / (time.Duration(jobs) * stay).Seconds()
}

func TestAlternatingEpochsAreBuiltOnce(t *testing.T) {
	for _, stay := range []time.Duration{time.Second, 3 * time.Second, 20 * time.Second, 2 * time.Minute} {
		for _, epochs := range [][]int{{5, 6}, {6, 5}, {5, 40}} {
			spec, caches := slowCaches()
			inRig(t, spec, 1, func(t *testing.T, r *farm) {
				r.cards[0].LoadTime = 10 * time.Second
				r.start(nil)
				r.alternate(stay, 2*max(int(30*time.Second/stay), 3), epochs...)
				built, builds := len(caches.built), r.cards[0].Builds()
				if mining := r.alternate(stay, 10, epochs...); mining < 0.97 || len(caches.built) != built || r.cards[0].Builds() != builds {
					t.Errorf("%v for %v each: mined %.2f of the time, with the caches %v and %d more datasets",
						epochs, stay, mining, caches.built, r.cards[0].Builds()-builds)
				}
				r.wantHealth(status.RigEarning)
			})
		}
	}
}

func TestCardWithRoomForOneDatasetStaysOnIt(t *testing.T) {
	for loadTime, least := range map[time.Duration]float64{10 * time.Second: 0.49, time.Second: 0.65} {
		inRig(t, fake.DatasetSpec(), 1, func(t *testing.T, r *farm) {
			r.cards[0].LoadTime, r.cards[0].Memory = loadTime, 8*64<<20
			r.start(nil)
			r.alternate(3*time.Second, 30, 5, 6)
			if mining := r.alternate(3*time.Second, 20, 5, 6); mining < least {
				t.Errorf("with builds of %v, it mined %.2f of the time", loadTime, mining)
			}
			r.wantProblem(status.EpochsAlternate, "card0")
			for _, epoch := range []int{5, 6} { // whichever the pool settles on
				r.SetJob(newJob(100, epoch, 1000))
				pass(5 * time.Minute)
				r.wantHealth(status.RigEarning)
			}
		})
	}
}

func TestSerialBuilds(t *testing.T) {
	inRig(t, fake.DatasetSpec(), 3, func(t *testing.T, r *farm) {
		r.plan.SerialDAG = true
		for _, card := range r.cards {
			card.LoadTime = 100 * time.Second // so the last waits longer than setupTimeout
		}
		job := newJob(1, 0, 100)
		r.start(job)
		pass(6 * time.Minute)
		if got := r.switches[job]; !slices.Equal(got, []time.Duration{100 * time.Second, 200 * time.Second, 300 * time.Second}) {
			t.Errorf("the cards began after %v", got)
		}
		if prepared := r.cards[0].Count(fake.Prepare); prepared != 0 {
			t.Errorf("a card built %d datasets beside the others", prepared)
		}
		r.wantHealth(status.RigEarning)
	})
}

func TestFalseResultLeadsToARepair(t *testing.T) {
	inRig(t, fake.DatasetSpec(), 1, func(t *testing.T, r *farm) {
		r.start(newJob(1, 0, 100))
		for repairs := 1; repairs <= 3; repairs++ {
			pass(repairEvery)
			r.cards[0].Corrupt()
			pass(2 * time.Second)
			if card, got := r.card(0), r.cards[0].Count(fake.Repair); card.State != status.Mining || card.Restarts != 0 || got != repairs {
				t.Errorf("after %d repairs, the card is %+v", got, card)
			}
		}
		statustest.Want(t, &r.log, func(e event.DatasetRepaired) bool { return e.Wrong == 1 })
		r.wantHealth(status.RigDegraded, "device_false_results card0")
		pass(falseResultsLast)
		r.wantHealth(status.RigEarning)

		r.cards[0].Break(fake.Search, fake.Lie) // which no repair cures
		r.awaitState(0, status.Failed, time.Second)
	})
}

func TestCPUMinesFromTheCacheWhileItsTableIsBuilt(t *testing.T) {
	inRig(t, fake.DatasetSpec(), 1, func(t *testing.T, r *farm) {
		heard := new(builds)
		r.config.Observer, r.cards[0].CPU, r.cards[0].LoadTime = heard, true, 100*time.Second
		r.start(newJob(1, 5, 100))
		pass(50 * time.Second)
		r.want(status.Mining)
		if cpu := r.card(0); !cpu.Light || !cpu.Filling || cpu.Progress != 0.5 {
			t.Errorf("half way, the CPU is %+v", cpu)
		}
		heard.want(t, "begin 5")
		pass(51 * time.Second)
		if cpu := r.card(0); cpu.Light || cpu.Filling {
			t.Errorf("at the end, the CPU is %+v", cpu)
		}
		heard.want(t, "begin 5", "end <nil>")
	})
}

func TestCPUThatRunsShortOfMemoryFreesItsTableAndMinesOn(t *testing.T) {
	inRig(t, fake.DatasetSpec(), 1, func(t *testing.T, r *farm) {
		cpu := r.cards[0]
		cpu.CPU = true
		r.start(newJob(1, 5, 100))
		pass(time.Second)
		cpu.Break(fake.Prepare, fake.NoRoom)
		r.SetJob(newJob(2, 20, 100))
		pass(time.Hour)
		r.want(status.Mining)
		// It tried once beside the last epoch's table, and once without.
		if got := r.card(0); !got.Light || got.Filling || cpu.TableBytes() != 0 || cpu.Count(fake.Prepare) != 3 {
			t.Errorf("after %d builds, the CPU holds %d bytes, and is %+v", cpu.Count(fake.Prepare), cpu.TableBytes(), got)
		}
	})
}

func TestCPUThatMustHaveATableAndCannotIsUnfit(t *testing.T) {
	inRig(t, fake.DatasetSpec(), 1, func(t *testing.T, r *farm) {
		r.cards[0].CPU, r.cards[0].Memory, r.devices[0].Dataset = true, 1, tables.Full
		r.start(newJob(1, 5, 100))
		if err := r.outcome(time.Second); !errors.Is(err, ErrUnfit) || !strings.Contains(err.Error(), "--cpu-dataset light") {
			t.Errorf("got %v", err)
		}
		r.wantHealth(status.RigNotEarning, "device_unfit card0")
	})
}

func TestASpareExpiresAndATableBuiltAheadDoesNot(t *testing.T) {
	const last = fake.LastEpoch
	inRig(t, fake.DatasetSpec(), 1, func(t *testing.T, r *farm) {
		holds := func(epochs ...int) {
			t.Helper()
			var want uint64
			for _, epoch := range epochs {
				want += r.spec.Datasets.Layout(fake.Epoch(epoch)).Bytes()
			}
			if got := r.cards[0].TableBytes(); got != want {
				t.Errorf("the card holds %d bytes, want the %d of epochs %v", got, want, epochs)
			}
		}
		r.cards[0].Rate = 10
		r.start(newJob(1, last-1, 100))
		pass(time.Hour)
		holds(last-1, last)
		r.SetJob(newJob(2, last, 100))
		pass(alternation - time.Second)
		holds(last-1, last)
		pass(2 * time.Second)
		holds(last)
		r.finish()
		holds()
	})
}

func TestABuildThatHangsDoesNotKeepItsTurn(t *testing.T) {
	inRig(t, fake.DatasetSpec(), 2, func(_ *testing.T, r *farm) {
		r.plan.SerialDAG, r.plan.OnFailure = true, Continue
		r.cards[0].Break(fake.Load, fake.Hang)
		r.start(nil)
		r.pause("card1", true)
		r.SetJob(newJob(1, 0, 100))
		pass(time.Second)
		r.pause("card1", false)
		pass(setupTimeout + closeTimeout + 2*time.Second)
		r.want(status.Failed, status.Mining)
	})
}
