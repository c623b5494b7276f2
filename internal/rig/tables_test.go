package rig

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"weak"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/host/await"
	"github.com/lodeminer/lode/internal/rig/fake"
	"github.com/lodeminer/lode/internal/rig/tables"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/statustest"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

const cacheTime = 2 * time.Second

// These repeat the times and limits of package tables.
const (
	lookaheadDelay = 3 * time.Second
	cacheRetry     = 5 * time.Second
	pastLife       = 30 * time.Second
	repairEvery    = time.Minute
	alternation    = 5 * time.Minute
	maxPast        = 2
)

// A builder makes caches slowly, and keeps track of them.
type builder struct {
	mu    sync.Mutex
	built []int
	made  []weak.Pointer[kernels.Dataset]
}

func slowCaches() (*kernels.Spec, *builder) {
	spec, b := fake.DatasetSpec(), new(builder)
	load := spec.Datasets.Load
	spec.Datasets.Load = func(ctx context.Context, epoch work.Epoch) (*kernels.Dataset, error) {
		if await.Within(ctx.Done(), cacheTime) {
			return nil, ctx.Err()
		}
		dataset, err := load(ctx, epoch)
		b.mu.Lock()
		defer b.mu.Unlock()
		b.built, b.made = append(b.built, dataset.Epoch.Number), append(b.made, weak.Make(dataset))
		return dataset, err
	}
	return spec, b
}

func (b *builder) want(t *testing.T, epochs ...int) {
	t.Helper()
	b.mu.Lock()
	defer b.mu.Unlock()
	if !slices.Equal(b.built, epochs) {
		t.Errorf("built the caches of %v, want %v", b.built, epochs)
	}
}

func (b *builder) alive() (epochs []int) {
	runtime.GC()
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, pointer := range b.made {
		if dataset := pointer.Value(); dataset != nil {
			epochs = append(epochs, dataset.Epoch.Number)
		}
	}
	return epochs
}

func TestForeseenEpochCostsNothing(t *testing.T) {
	spec, caches := slowCaches()
	inRig(t, spec, 2, func(t *testing.T, r *farm) {
		r.cards[0].LoadTime, r.cards[1].LoadTime = 20*time.Second, 20*time.Second
		r.start(newJob(0, 5, 16))
		pass(cacheTime + 10*time.Second)
		r.want(status.BuildingDAG, status.BuildingDAG)
		if progress, epoch := r.card(0).Progress, *r.Snapshot().Epoch; progress != 0.5 || epoch != 5 {
			t.Errorf("half way, the progress is %v in epoch %d", progress, epoch)
		}
		statustest.Want(t, &r.log, func(e event.DatasetProgress) bool { return e.Device == "card0" && e.Epoch == 5 && e.Done == 0.5 })
		pass(12 * time.Second)
		r.want(status.Mining, status.Mining)
		caches.want(t, 5)

		for epoch := 6; epoch < 10; epoch++ {
			pass(30 * time.Second)
			job := newJob(byte(epoch), epoch, 16)
			r.SetJob(job)
			pass(time.Second)
			if got := r.switches[job]; !slices.Equal(got, []time.Duration{0, 0}) || r.sharesOf(job) == 0 {
				t.Errorf("epoch %d was taken up after %v, and has %d shares", epoch, got, r.sharesOf(job))
			}
		}
		pass(pastLife + cacheRetry)
		caches.want(t, 5, 6, 7, 8, 9, 10)
		if alive := caches.alive(); !slices.Equal(alive, []int{9, 10}) {
			t.Errorf("the caches of %v are in memory", alive)
		}
	})
}

func TestNothingIsPreparedAfterTheLastEpoch(t *testing.T) {
	spec, caches := slowCaches()
	spec.Rules.Epochs = fake.Epochs{Length: 1000, Last: 5}
	inRig(t, spec, 1, func(t *testing.T, r *farm) {
		r.start(newJob(0, 5, 16))
		pass(cacheTime + time.Minute)
		caches.want(t, 5)
	})
}

func TestIdleDevicesKeepNoOldCache(t *testing.T) {
	spec, caches := slowCaches()
	inRig(t, spec, 3, func(t *testing.T, r *farm) {
		r.plan.ContinueOnFailure = true
		r.start(newJob(0, 5, 16))
		pass(10 * time.Second)
		r.pause("card0", true)
		r.cards[1].Break(fake.Search, fake.Lie)
		pass(time.Minute)
		r.SetJob(newJob(1, 6, 16))
		pass(pastLife + cacheRetry)
		if alive := caches.alive(); !slices.Equal(alive, []int{6, 7}) {
			t.Errorf("the caches of %v are in memory", alive)
		}
		r.pause("card0", false)
		pass(10 * time.Second)
		r.want(status.Mining, status.Failed, status.Mining)
	})
}

func TestNewerEpochCancelsABuild(t *testing.T) {
	spec, caches := slowCaches()
	inRig(t, spec, 1, func(t *testing.T, r *farm) {
		r.cards[0].LoadTime = 10 * time.Second
		r.start(newJob(1, 10, 16))
		pass(time.Second) // into the cache
		r.SetJob(newJob(2, 9, 16))
		pass(cacheTime + time.Second) // into the dataset
		job := newJob(3, 30, 16)
		r.SetJob(job)
		pass(cacheTime + 11*time.Second)
		r.want(status.Mining)
		caches.want(t, 9, 30)
		if got := r.switches[job]; !slices.Equal(got, []time.Duration{cacheTime + 10*time.Second}) || len(r.switches) != 1 {
			t.Errorf("the jobs were taken up after %v", r.switches)
		}
	})
}

func TestCachesAreReused(t *testing.T) {
	spec, caches := slowCaches()
	inRig(t, spec, 1, func(t *testing.T, r *farm) {
		r.start(newJob(1, 5, 16))
		pass(cacheTime + lookaheadDelay + cacheTime/2)
		r.SetJob(newJob(2, 6, 16)) // half built
		pass(cacheTime/2 + time.Second)
		if r.card(0).State != status.Mining {
			t.Error("the half-built cache was started afresh")
		}
		r.SetJob(newJob(3, 5, 16)) // as from a pool that lags
		pass(30 * time.Second)
		r.SetJob(nil)
		pass(30 * time.Second)
		r.SetJob(newJob(4, 5, 16))
		pass(30 * time.Second)
		caches.want(t, 5, 6)
		if builds := r.cards[0].Builds(); builds != 2 {
			t.Errorf("%d datasets were built", builds)
		}
	})
}

// The rig checks each share against its own job's epoch.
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

func TestManyEpochsKeepFewCaches(t *testing.T) {
	spec, caches := slowCaches()
	inRig(t, spec, 1, func(t *testing.T, r *farm) {
		r.start(nil)
		r.alternate(3*time.Second, 40, 1, 9, 3, 7, 5, 20, 11)
		if alive := caches.alive(); len(alive) > maxPast+2 {
			t.Errorf("the caches of %v are in memory", alive)
		}
		pass(alternation + 2*cacheRetry)
		if alive := caches.alive(); !slices.Equal(alive, []int{5, 6}) {
			t.Errorf("once the pool has settled, the caches of %v are in memory", alive)
		}
	})
}

func TestJobWaitsForMemory(t *testing.T) {
	spec := fake.DatasetSpec()
	var short atomic.Bool
	load := spec.Datasets.Load
	spec.Datasets.Load = func(ctx context.Context, epoch work.Epoch) (*kernels.Dataset, error) {
		if short.Load() {
			return nil, errors.New("only 3 MiB are free")
		}
		return load(ctx, epoch)
	}
	inRig(t, spec, 1, func(_ *testing.T, r *farm) {
		r.start(newJob(1, 5, 100))
		short.Store(true)
		pass(time.Minute)
		r.wantHealth(status.RigEarning) // only the next epoch's is missing
		r.SetJob(newJob(2, 6, 100))
		pass(time.Hour)
		r.wantHealth(status.RigNotEarning, "out_of_memory")
		r.wantProblem(status.OutOfMemory, "", "epoch 6", "only 3 MiB are free")
		short.Store(false)
		pass(cacheRetry + time.Second)
		r.wantHealth(status.RigEarning)
	})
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

// builds is an observer that lists the builds that it is told of, with their ends.
type builds struct{ recorder }

func (*builds) AlgorithmStarts(context.Context, string, []backends.Info) {}
func (*builds) ProblemBegins(string, status.Problem)                     {}
func (*builds) ProblemEnds(string, status.Problem)                       {}

func (b *builds) DatasetBegins(_ context.Context, _ string, _ backends.Info, epoch int) func(error) {
	b.add("begin", strconv.Itoa(epoch))
	return func(err error) { b.add("end", fmt.Sprint(err)) }
}

func TestObserverHearsOfExactlyTheBuildsThatHappen(t *testing.T) {
	const done = "end <nil>"
	for name, test := range map[string]struct {
		cpu    bool
		mode   tables.Mode
		memory uint64
		want   []string
	}{
		"a card with room for two": {false, tables.Auto, 0, []string{"begin 5", done, "begin 6", done, "begin 7", done}},
		"a card with room for one": {false, tables.Light, 8 * 64 << 20, []string{"begin 5", done, "begin 6", done}},
		"a CPU":                    {true, tables.Auto, 0, []string{"begin 5", done, "begin 6", done, "begin 7", done}},
		"a CPU that waits":         {true, tables.Full, 8 * 64 << 20, []string{"begin 5", done, "begin 6", done}},
		"a CPU with no room":       {true, tables.Auto, 1, nil},
		"a CPU told to stay light": {true, tables.Light, 0, nil},
	} {
		t.Run(name, func(t *testing.T) {
			inRig(t, fake.DatasetSpec(), 1, func(t *testing.T, r *farm) {
				heard, card := new(builds), r.cards[0]
				r.config.Observer, r.devices[0].Dataset = heard, test.mode
				card.CPU, card.Memory, card.LoadTime = test.cpu, test.memory, 10*time.Second
				r.start(nil)
				for _, epoch := range []int{5, 6} {
					r.SetJob(newJob(byte(epoch), epoch, 100))
					pass(time.Minute)
					r.pause("", true)
					r.pause("", false)
					pass(time.Minute)
				}
				heard.want(t, test.want...)
				if got := r.card(0); got.State != status.Mining || got.Light != (test.want == nil) || got.Filling || card.Builds() != len(test.want)/2 {
					t.Errorf("after %d builds, the device is %+v", card.Builds(), got)
				}
			})
		})
	}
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

func TestATableThatIsNewAtEveryHeightIsBuiltAhead(t *testing.T) {
	spec := fake.DatasetSpec()
	spec.Rules.Epochs = fake.Epochs{Length: 1, Last: math.MaxInt32}
	layout := kernels.Layout{Items: 1 << 20, ItemWords: 8} // It has no cache.
	spec.Datasets = &kernels.Datasets{
		Layout: func(work.Epoch) kernels.Layout { return layout },
		Load: func(_ context.Context, epoch work.Epoch) (*kernels.Dataset, error) {
			return &kernels.Dataset{Epoch: epoch, Items: layout.Items, ItemWords: layout.ItemWords}, nil
		},
	}
	inRig(t, spec, 1, func(t *testing.T, r *farm) {
		card := r.cards[0]
		card.LoadTime, card.OnSearch = time.Second, nil
		r.start(nil)
		for height := range 1000 {
			job := newJob(1, height, 1000)
			r.SetJob(job)
			pass(5 * time.Second)
			if wait := r.switches[job][0]; height > 0 && wait > 0 || card.TableBytes() > 2*layout.Bytes() {
				t.Fatalf("height %d waited %v, and left %d bytes on the card", height, wait, card.TableBytes())
			}
		}
		if caches := statustest.Events[event.CacheBuilding](&r.log); len(caches) > 0 || card.Builds() != 1001 {
			t.Errorf("%d caches and %d tables were built", len(caches), card.Builds())
		}
	})
}

func TestABuildThatHangsDoesNotKeepItsTurn(t *testing.T) {
	inRig(t, fake.DatasetSpec(), 2, func(_ *testing.T, r *farm) {
		r.plan.SerialDAG, r.plan.ContinueOnFailure = true, true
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

// outcomes is an observer that lists how each build has ended.
type outcomes struct{ builds }

func (o *outcomes) DatasetBegins(context.Context, string, backends.Info, int) func(error) {
	return func(err error) {
		switch {
		case err == nil:
			o.add("done")
		case errors.Is(err, context.Canceled):
			o.add("cancelled")
		default:
			o.add("failed")
		}
	}
}

func TestObserverHearsOnceThatABuildHasFailed(t *testing.T) {
	for _, fault := range []fake.Fault{fake.Error, fake.Panic, fake.Hang} {
		for call, want := range map[fake.Call][]string{fake.Load: {"failed"}, fake.Prepare: {"done", "failed"}} {
			t.Run(string(fault)+"/"+string(call), func(t *testing.T) {
				inRig(t, fake.DatasetSpec(), 1, func(t *testing.T, r *farm) {
					heard := new(outcomes)
					r.config.Observer = heard
					r.cards[0].Break(call, fault)
					r.start(newJob(1, 0, 100))
					r.cards[0].Break(fake.Open, fake.Sticky) // This keeps the card from building again.
					pass(2 * lookaheadDelay)
					r.pause("", true)
					pass(10 * time.Minute)
					heard.want(t, want...)
					r.cards[0].Release()
					pass(time.Second)
					heard.want(t, want...)
				})
			})
		}
	}
}

// A slowStarter holds up the start of each algorithm for 10 s.
type slowStarter struct{ noObserver }

func (slowStarter) AlgorithmStarts(ctx context.Context, _ string, _ []backends.Info) {
	await.Sleep(ctx, 10*time.Second)
}

// The agent returns free memory to the system as soon as Assign has returned.
func TestCachesGoWithTheirMiner(t *testing.T) {
	spec, caches := slowCaches()
	var building atomic.Bool
	load := spec.Datasets.Load
	spec.Datasets.Load = func(ctx context.Context, epoch work.Epoch) (*kernels.Dataset, error) {
		if epoch.Number == 5 {
			return load(ctx, epoch)
		}
		building.Store(true)
		defer building.Store(false)
		<-ctx.Done()
		time.Sleep(10 * time.Millisecond) // A build takes a moment to stop.
		return nil, ctx.Err()
	}
	inRig(t, spec, 1, func(t *testing.T, r *farm) {
		r.config.Observer = slowStarter{}
		r.start(newJob(1, 5, 100))
		pass(time.Minute)
		caches.want(t, 5)
		if _, err := r.replace(fake.Spec(), new(lateSource)); err != nil {
			t.Fatal(err)
		}
		if alive := caches.alive(); len(alive) > 0 || building.Load() {
			t.Errorf("the caches of %v are in memory, and another is being built: %v", alive, building.Load())
		}
	})
}
