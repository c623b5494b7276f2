package cpu

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"weak"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/device/spare"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

func TestAutoMinesAtOnceAndThenSwitches(t *testing.T) {
	for _, threads := range []int{1, 3} {
		onRig(t, backends.DatasetAuto, threads, func(t *testing.T, r *rig) {
			dataset := epoch(1)
			if r.mustLoad(dataset); r.filled.Load() > 0 {
				t.Error("Load waited for the table")
			}
			light, full := r.mine(dataset, 60*stepTime)
			if chunks := r.filled.Load() / chunkItems; full > 0 || chunks > light || chunks < light/2 {
				t.Errorf("%d light scans, %d full ones and %d chunks; want the time shared", light, full, chunks)
			}
			if light, filling, done := r.Light(); !light || !filling || done <= 0 || done >= 1 {
				t.Errorf("during the build, Light() = %v, %v, %v", light, filling, done)
			}
			r.mine(dataset, time.Second)
			if light, filling, _ := r.Light(); light || filling {
				t.Errorf("after the build, Light() = %v, %v", light, filling)
			}
			if light, full := r.mine(dataset, time.Second); light > 0 || full < 1000*int64(threads) {
				t.Errorf("later, %d light scans and %d full ones; want all the time spent on full ones", light, full)
			}
			r.wantLogged("from the cache meanwhile", 4)
			r.wantLogged("from its full dataset", 1)
		})
	}
}

func TestLightBuildsNothing(t *testing.T) {
	onRig(t, backends.DatasetLight, 2, func(t *testing.T, r *rig) {
		dataset := epoch(1)
		r.mustLoad(dataset)
		if err := r.Prepare(t.Context(), epoch(2)); err != nil {
			t.Error(err)
		}
		if light, _ := r.mine(dataset, time.Second); light == 0 || r.filled.Load() > 0 {
			t.Errorf("%d light scans and %d items built", light, r.filled.Load())
		}
		if light, filling, _ := r.Light(); !light || filling {
			t.Errorf("Light() = %v, %v", light, filling)
		}
	})
}

func TestFullWaitsWithProgress(t *testing.T) {
	onRig(t, backends.DatasetFull, 4, func(t *testing.T, r *rig) {
		dataset, began := epoch(1), time.Now()
		var progress []float64
		if err := r.Load(t.Context(), dataset, func(done float64) { progress = append(progress, done) }); err != nil {
			t.Fatal(err)
		}
		if took := time.Since(began); took != 33*stepTime {
			t.Errorf("129 chunks on 4 threads took %v", took)
		}
		if len(progress) < 10 || !slices.IsSorted(progress) || progress[len(progress)-1] != 1 {
			t.Errorf("progress was %v", progress)
		}
		if light, full := r.mine(dataset, time.Second); light > 0 || full == 0 {
			t.Errorf("%d light scans and %d full ones", light, full)
		}
	})
}

func TestCancelledLoadStopsAndResumes(t *testing.T) {
	onRig(t, backends.DatasetFull, 2, func(t *testing.T, r *rig) {
		dataset, began := epoch(1), time.Now()
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(10*stepTime, cancel)
		if err := r.Load(ctx, dataset, func(float64) {}); !errors.Is(err, context.Canceled) || time.Since(began) > 11*stepTime {
			t.Errorf("returned %v after %v", err, time.Since(began))
		}
		if _, _, err := r.Lanes()[0].Search(t.Context(), kernels.Puzzle{Dataset: dataset}, work.Range{Count: 1}, nil); err == nil {
			t.Error("searched a dataset that failed to load")
		}
		if r.mustLoad(dataset); r.filled.Load() != int64(dataset.Items) {
			t.Errorf("built %d items of %d", r.filled.Load(), dataset.Items)
		}
	})
}

func TestTooLittleMemory(t *testing.T) {
	const sizes = "needs 4 MiB of memory and 256.1 MiB to spare, but only 200 MiB is available"
	onRig(t, backends.DatasetFull, 1, func(t *testing.T, r *rig) {
		r.memory.Store(200 << 20)
		if err := r.Load(t.Context(), epoch(1), func(float64) {}); !errors.Is(err, backends.ErrUnfit) || !strings.Contains(err.Error(), sizes) {
			t.Errorf("error = %v", err)
		}
		r.mustLoad(&kernels.Dataset{Items: 512}) // a known answer always fits
	})
	onRig(t, backends.DatasetAuto, 1, func(t *testing.T, r *rig) {
		r.memory.Store(200 << 20)
		dataset := epoch(1)
		r.mustLoad(dataset)
		if light, full := r.mine(dataset, time.Second); light == 0 || full > 0 {
			t.Errorf("%d light scans and %d full ones", light, full)
		}
		r.wantLogged(sizes, 1)
	})
}

func TestMemoryThatRunsShortEndsTheBuild(t *testing.T) {
	// One thread, since a lock that another held while asleep would stop the bubble's clock.
	onRig(t, backends.DatasetAuto, 1, func(t *testing.T, r *rig) {
		dataset := &kernels.Dataset{Items: 2 * itemsPerCheck}
		r.mustLoad(dataset)
		r.memory.Store(100 << 20)
		r.mine(dataset, 10*time.Second)
		if light, full := r.mine(dataset, time.Second); light < 1000 || full > 0 || r.table.items != nil {
			t.Errorf("%d light scans and %d full ones, with %d items held", light, full, len(r.table.items))
		}
		r.wantLogged("memory ran short at 50%", 1)
	})
}

func TestPreparedTableIsReadyAtOnce(t *testing.T) {
	onRig(t, backends.DatasetAuto, 2, func(t *testing.T, r *rig) {
		this, next := epoch(1), epoch(2)
		r.mustLoad(this)
		prepared := make(chan error)
		go func() { prepared <- r.Prepare(t.Context(), next) }()
		r.mine(this, time.Second)
		if err := <-prepared; err != nil {
			t.Fatal(err)
		}
		r.mustLoad(next)
		if light, full := r.mine(next, time.Second); light > 0 || full == 0 || r.filled.Load() != 2*int64(next.Items) {
			t.Errorf("%d light scans and %d full ones, with %d items built", light, full, r.filled.Load())
		}
	})
}

func TestPrepareTakesAQuarterOfAThreadAndCanBeCancelled(t *testing.T) {
	onRig(t, backends.DatasetFull, 1, func(t *testing.T, r *rig) {
		r.mustLoad(epoch(1))
		r.filled.Store(0)
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(90*stepTime, cancel)
		began := time.Now()
		err := r.Prepare(ctx, epoch(2))
		if chunks := r.filled.Load() / chunkItems; !errors.Is(err, context.Canceled) || time.Since(began) != 90*stepTime || chunks != 25 {
			t.Errorf("returned %v after %v and %d chunks", err, time.Since(began), chunks)
		}
	})
}

func TestPrepareLeavesScarceMemoryAlone(t *testing.T) {
	onRig(t, backends.DatasetFull, 1, func(t *testing.T, r *rig) {
		r.memory.Store(headroom + 6<<20)
		r.mustLoad(epoch(1))
		if err := r.Prepare(t.Context(), epoch(2)); err != nil || r.prepared != nil {
			t.Errorf("returned %v, and prepared %v", err, r.prepared != nil)
		}
	})
}

func TestNoLaneKeepsAFreedTable(t *testing.T) {
	onRig(t, backends.DatasetFull, 2, func(t *testing.T, r *rig) {
		dataset := epoch(1)
		r.mustLoad(dataset)
		r.mine(dataset, 10*stepTime)
		old := r.table
		r.mustLoad(epoch(2))
		r.mustLoad(epoch(3))
		if old.items != nil {
			t.Error("the old table was not freed")
		}
		r.mustLoad(dataset)
		for _, l := range r.lanes {
			if l.(*lane).scanner.(*tableChecker).table != nil {
				t.Error("a scanner still points into the old table")
			}
		}
		if _, full := r.mine(dataset, 10*stepTime); full == 0 {
			t.Error("the new table is not in use")
		}
	})
}

func TestAlternatingEpochsAreBuiltOnce(t *testing.T) {
	for _, mode := range []backends.CPUDataset{backends.DatasetFull, backends.DatasetAuto} {
		onRig(t, mode, 1, func(t *testing.T, r *rig) {
			datasets := []*kernels.Dataset{epoch(1), epoch(2)}
			var light, full int64
			for turn := range 20 { // each too short to build a whole table
				r.mustLoad(datasets[turn%2])
				light, full = r.mine(datasets[turn%2], 60*stepTime)
			}
			if light > 0 || full == 0 || r.filled.Load() != 2*int64(datasets[0].Items) {
				t.Errorf("%d light scans and %d full ones, with %d items built", light, full, r.filled.Load())
			}
		})
	}
}

// isFreed takes the table's lock, since a spare is freed by a timer.
func isFreed(t *table) bool {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.items == nil
}

func TestTheSpareIsFreed(t *testing.T) {
	for when, cause := range map[string]func(*rig){
		"unused":              func(*rig) { time.Sleep(spare.Lifetime + time.Second) },
		"for another Load":    func(r *rig) { r.mustLoad(epoch(3)) },
		"for another Prepare": func(r *rig) { _ = r.Prepare(r.t.Context(), epoch(3)) },
		"at Close":            func(r *rig) { r.Close() },
	} {
		onRig(t, backends.DatasetFull, 1, func(t *testing.T, r *rig) {
			r.mustLoad(epoch(1))
			old, dataset := r.table, weak.Make(r.dataset)
			r.mustLoad(epoch(2))
			if runtime.GC(); isFreed(old) || dataset.Value() != nil {
				t.Error("want the table kept, but not its dataset's cache")
			}
			cause(r)
			if !isFreed(old) {
				t.Errorf("it is not freed %s", when)
			}
		})
	}
}

func TestTheSpareGivesWayWhenMemoryIsShort(t *testing.T) {
	onRig(t, backends.DatasetFull, 1, func(t *testing.T, r *rig) {
		r.mustLoad(epoch(1))
		old := r.table
		r.available = func() (uint64, error) { return headroom + 6<<20 - 64*uint64(len(old.items)), nil }
		if r.mustLoad(epoch(2)); old.items != nil {
			t.Error("the old table is still there")
		}
	})
}
