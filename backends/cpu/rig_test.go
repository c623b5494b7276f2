package cpu

import (
	"bytes"
	"context"
	"log/slog"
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
	stepTime = time.Millisecond // of a chunk, and of a scan
	plenty   = 64 << 30
)

// A rig is an engine with a made-up kernel and memory, in a synctest bubble.
type rig struct {
	*engine
	t *testing.T

	text        bytes.Buffer
	memory      atomic.Uint64
	filled      atomic.Int64 // items
	light, full atomic.Int64 // scans
}

func onRig(t *testing.T, mode backends.CPUDataset, threads int, test func(*testing.T, *rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t}
		r.memory.Store(plenty)
		spec := &kernels.Spec{CPU: []kernels.CPUKernel{{
			Name: "made-up", Supported: true, Group: 1, Fill: r.fill,
			New: func() kernels.Scanner { return &tableChecker{rig: r} },
		}}}
		options := backends.Options{Threads: threads, CPUDataset: mode, Log: slog.New(slog.NewTextHandler(&r.text, nil))}
		opened, err := processor{}.Open(spec, options)
		if err != nil {
			t.Fatal(err)
		}
		defer opened.Close()
		r.engine = opened.(*engine)
		r.available = func() (uint64, error) { return r.memory.Load(), nil }
		test(t, r)
	})
}

// fill marks the start of each chunk, and so touches little memory.
func (r *rig) fill(dataset *kernels.Dataset, first uint32, items []kernels.Item) {
	time.Sleep(stepTime)
	items[0] = mark(dataset, first)
	r.filled.Add(int64(len(items)))
}

func mark(dataset *kernels.Dataset, index uint32) kernels.Item {
	return kernels.Item{1, uint32(dataset.Epoch.Number), index}
}

// A tableChecker is a scanner that fails the test if its table is not whole.
type tableChecker struct {
	rig     *rig
	dataset *kernels.Dataset
	table   []kernels.Item
}

func (c *tableChecker) Load(puzzle kernels.Puzzle, table []kernels.Item) {
	c.dataset, c.table = puzzle.Dataset, table
}

func (c *tableChecker) Scan(_, _ uint64, found []uint64) []uint64 {
	time.Sleep(stepTime)
	if c.table == nil {
		c.rig.light.Add(1)
		return found
	}
	c.rig.full.Add(1)
	for i := uint32(0); i < c.dataset.Items; i += chunkItems {
		if c.table[i] != mark(c.dataset, i) {
			c.rig.t.Errorf("epoch %d: item %d is %v", c.dataset.Epoch.Number, i, c.table[i])
			break
		}
	}
	return found
}

// epoch returns a dataset of 4 MiB and a little, which is 129 chunks.
func epoch(n int) *kernels.Dataset {
	return &kernels.Dataset{Epoch: work.Epoch{Number: n}, Items: 1<<16 + 6}
}

func (r *rig) mustLoad(dataset *kernels.Dataset) {
	r.t.Helper()
	if err := r.Load(r.t.Context(), dataset, func(float64) {}); err != nil {
		r.t.Fatal(err)
	}
}

// mine runs every lane for a time, and returns how many scans had no table and how many had.
func (r *rig) mine(dataset *kernels.Dataset, d time.Duration) (light, full int64) {
	ctx, cancel := context.WithTimeout(r.t.Context(), d)
	defer cancel()
	var lanes sync.WaitGroup
	for _, l := range r.Lanes() {
		lanes.Go(func() {
			for ctx.Err() == nil {
				puzzle := kernels.Puzzle{Message: []byte("header"), Dataset: dataset}
				if _, _, err := l.Search(ctx, puzzle, work.Range{Count: l.Appetite()}, nil); err != nil {
					r.t.Error(err)
					return
				}
			}
		})
	}
	lanes.Wait()
	return r.light.Swap(0), r.full.Swap(0)
}

func (r *rig) wantLogged(phrase string, times int) {
	r.t.Helper()
	if got := strings.Count(r.text.String(), phrase); got != times {
		r.t.Errorf("logged %q %d times, want %d:\n%s", phrase, got, times, &r.text)
	}
}
