package cpu

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

const (
	stepTime  = time.Millisecond // of a chunk, and of a scan
	itemWords = 16
)

// A host is a processor with a made-up kernel and memory, in a synctest bubble.
type host struct {
	processor
	t       *testing.T
	spec    *kernels.Spec
	options backends.Options
	engine  backends.Engine

	memory      atomic.Uint64
	filled      atomic.Int64 // items
	light, full atomic.Int64 // scans
}

func onHost(t *testing.T, threads int, test func(*testing.T, *host)) {
	synctest.Test(t, func(t *testing.T) {
		h := &host{t: t, options: backends.Options{Threads: threads}}
		h.memory.Store(64 << 30)
		h.available = func() (uint64, error) { return h.memory.Load(), nil }
		h.spec = &kernels.Spec{CPU: []kernels.CPUKernel{{
			Name: "made-up", Supported: true, Group: 1, Fill: h.fill,
			New: func() kernels.Scanner { return &tableChecker{host: h} },
		}}}
		var err error
		if h.engine, err = h.Open(h.spec, h.options); err != nil {
			t.Fatal(err)
		}
		defer h.engine.Close()
		test(t, h)
	})
}

// fill marks the start of each chunk, and so touches little memory.
func (h *host) fill(dataset *kernels.Dataset, first uint32, words []uint32) {
	time.Sleep(stepTime)
	words[0] = mark(dataset, first)
	h.filled.Add(int64(len(words)) / int64(dataset.ItemWords))
}

func mark(dataset *kernels.Dataset, index uint32) uint32 {
	return index + 1 + uint32(dataset.Epoch.Number)
}

// A tableChecker is a scanner that fails the test if its table is not whole.
type tableChecker struct {
	host    *host
	dataset *kernels.Dataset
	table   []uint32
}

func (c *tableChecker) Load(puzzle kernels.Puzzle, table []uint32) {
	c.dataset, c.table = puzzle.Dataset, table
}

func (c *tableChecker) Scan(_, _ uint64, found []uint64) []uint64 {
	time.Sleep(stepTime)
	if c.table == nil {
		c.host.light.Add(1)
		return found
	}
	c.host.full.Add(1)
	for i := uint32(0); i < c.dataset.Items; i += chunkItems {
		if got := c.table[i*c.dataset.ItemWords]; got != mark(c.dataset, i) {
			c.host.t.Errorf("epoch %d: item %d starts with %d", c.dataset.Epoch.Number, i, got)
			break
		}
	}
	return found
}

// epoch returns a dataset of 4 MiB and a little, which is 129 chunks.
func epoch(n int) *kernels.Dataset {
	return &kernels.Dataset{Epoch: work.Epoch{Number: n}, Items: 1<<16 + 6, ItemWords: itemWords}
}

func ignore(float64) {}

// useNewTable gives the engine an empty table.
func (h *host) useNewTable(dataset *kernels.Dataset) backends.Table {
	h.t.Helper()
	table, err := h.NewTable(h.spec, dataset.Layout(), 0, h.options)
	if err != nil {
		h.t.Fatal(err)
	}
	h.t.Cleanup(func() { table.Close() })
	h.engine.Use(table)
	return table
}

func search(ctx context.Context, l backends.Lane, dataset *kernels.Dataset) error {
	_, _, err := l.Search(ctx, kernels.Puzzle{Message: []byte("header"), Dataset: dataset}, work.Range{Count: l.Appetite()}, nil)
	return err
}

// mine runs every lane for a time, and returns how many scans had no table and how many had.
func (h *host) mine(dataset *kernels.Dataset, d time.Duration) (light, full int64) {
	ctx, cancel := context.WithTimeout(h.t.Context(), d)
	defer cancel()
	var lanes sync.WaitGroup
	for _, l := range h.engine.Lanes() {
		lanes.Go(func() {
			for ctx.Err() == nil {
				if err := search(ctx, l, dataset); err != nil {
					h.t.Error(err)
					return
				}
			}
		})
	}
	lanes.Wait()
	return h.light.Swap(0), h.full.Swap(0)
}

func TestLanesShareTheirTimeWithABuildAndThenSwitch(t *testing.T) {
	for _, threads := range []int{1, 3} {
		onHost(t, threads, func(t *testing.T, h *host) {
			dataset := epoch(1)
			table := h.useNewTable(dataset)
			if light, full := h.mine(dataset, time.Second); light == 0 || full > 0 || h.filled.Load() > 0 {
				t.Errorf("before the build, %d light scans, %d full ones and %d items built", light, full, h.filled.Load())
			}
			built := make(chan error)
			go func() { built <- table.Build(t.Context(), dataset, backends.Background, ignore) }()
			const duration, background = 40, 10 // steps, and the chunks of a quarter of a thread
			light, full := h.mine(dataset, duration*stepTime)
			if chunks := h.filled.Load()/chunkItems - background; full > 0 || chunks > light+int64(5*threads) || chunks < light/2 {
				t.Errorf("%d light scans, %d full ones and %d chunks; want the time shared", light, full, chunks)
			}
			h.mine(dataset, time.Second)
			if err := <-built; err != nil {
				t.Error(err)
			}
			if light, full := h.mine(dataset, time.Second); light > 0 || full < 1000*int64(threads) {
				t.Errorf("later, %d light scans and %d full ones; want all the time spent on full ones", light, full)
			}
		})
	}
}

func TestForegroundBuildTakesEveryThread(t *testing.T) {
	for _, words := range []uint32{7, itemWords} {
		onHost(t, 4, func(t *testing.T, h *host) {
			dataset, began := epoch(1), time.Now()
			dataset.ItemWords = words
			var progress []float64
			err := h.useNewTable(dataset).Build(t.Context(), dataset, backends.Foreground, func(done float64) { progress = append(progress, done) })
			if took := time.Since(began); took != 33*stepTime || err != nil {
				t.Errorf("129 chunks on 4 threads took %v, with error %v", took, err)
			}
			if len(progress) < 10 || !slices.IsSorted(progress) || progress[len(progress)-1] != 1 {
				t.Errorf("progress was %v", progress)
			}
			if light, full := h.mine(dataset, time.Second); light > 0 || full == 0 {
				t.Errorf("%d light scans and %d full ones", light, full)
			}
			if search(t.Context(), h.engine.Lanes()[0], epoch(2)) == nil {
				t.Error("searched another epoch with the table")
			}
		})
	}
}

func TestCancelledBuildStopsAndResumes(t *testing.T) {
	for pace, chunks := range map[backends.Pace]int64{backends.Foreground: 100, backends.Background: 15} {
		onHost(t, 2, func(t *testing.T, h *host) {
			dataset, began := epoch(1), time.Now()
			table := h.useNewTable(dataset)
			ctx, cancel := context.WithCancel(t.Context())
			time.AfterFunc(50*stepTime-1, cancel)
			err := table.Build(ctx, dataset, pace, ignore)
			if got := h.filled.Load() / chunkItems; !errors.Is(err, context.Canceled) || time.Since(began) > 51*stepTime || got < chunks || got > chunks+1 {
				t.Errorf("at pace %d, returned %v after %v and %d chunks", pace, err, time.Since(began), got)
			}
			if err := table.Build(t.Context(), dataset, pace, ignore); err != nil || h.filled.Load() != int64(dataset.Items) {
				t.Errorf("built %d items of %d, with error %v", h.filled.Load(), dataset.Items, err)
			}
		})
	}
}

func TestAClearedTableTakesAnotherEpoch(t *testing.T) {
	onHost(t, 2, func(t *testing.T, h *host) {
		table := h.useNewTable(epoch(1))
		for _, dataset := range []*kernels.Dataset{epoch(1), epoch(2)} {
			table.Clear()
			if err := table.Build(t.Context(), dataset, backends.Foreground, ignore); err != nil {
				t.Fatal(err)
			}
			if light, full := h.mine(dataset, 10*stepTime); light > 0 || full == 0 {
				t.Errorf("epoch %d had %d scans of the cache and %d of the table", dataset.Epoch.Number, light, full)
			}
		}
	})
}

func TestTooLittleMemory(t *testing.T) {
	onHost(t, 1, func(t *testing.T, h *host) {
		h.memory.Store(headroom + 6<<20)
		h.useNewTable(epoch(1))
		_, err := h.NewTable(h.spec, epoch(1).Layout(), 4<<20, h.options)
		if !errors.Is(err, backends.ErrNoRoom) || !strings.Contains(err.Error(), "needs 4 MiB of memory and 260 MiB to spare, but only 262 MiB is available") {
			t.Errorf("with a reserve, got %v", err)
		}
		h.memory.Store(0)
		h.useNewTable(&kernels.Dataset{Items: 512, ItemWords: itemWords}) // A known answer always fits.
	})
}

func TestMemoryThatRunsShortStopsTheBuild(t *testing.T) {
	onHost(t, 2, func(t *testing.T, h *host) {
		dataset := &kernels.Dataset{Items: 2 * checkEvery / 64, ItemWords: itemWords}
		table := h.useNewTable(dataset)
		plenty := h.memory.Swap(100 << 20)
		err := table.Build(t.Context(), dataset, backends.Foreground, ignore)
		if !errors.Is(err, backends.ErrNoRoom) || !strings.Contains(err.Error(), "memory ran short at 50%") {
			t.Errorf("got %v", err)
		}
		filled := h.filled.Load()
		if light, full := h.mine(dataset, time.Second); light < 2000 || full > 0 || h.filled.Load() != filled {
			t.Errorf("%d light scans and %d full ones, with %d more items built", light, full, h.filled.Load()-filled)
		}
		h.memory.Store(plenty)
		if err := table.Build(t.Context(), dataset, backends.Foreground, ignore); err != nil || h.filled.Load() != int64(dataset.Items) {
			t.Errorf("with memory again, built %d items, with error %v", h.filled.Load(), err)
		}
	})
}

func TestNoLaneKeepsATableThatItNoLongerUses(t *testing.T) {
	onHost(t, 2, func(t *testing.T, h *host) {
		dataset := epoch(1)
		if err := h.useNewTable(dataset).Build(t.Context(), dataset, backends.Foreground, ignore); err != nil {
			t.Fatal(err)
		}
		h.mine(dataset, 10*stepTime)
		h.engine.Use(nil)
		if light, full := h.mine(dataset, 10*stepTime); light == 0 || full > 0 {
			t.Errorf("%d light scans and %d full ones", light, full)
		}
	})
}
