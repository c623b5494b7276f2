package cpu

import (
	"context"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lodeminer/lode/internal/device/spare"
	"github.com/lodeminer/lode/internal/host/memory"
	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/kernels"
)

const (
	// chunkItems is about half a millisecond's work.
	chunkItems = 512
	// itemsPerCheck is how often, every 64 MiB, a build looks at free memory again.
	itemsPerCheck = 1 << 20
	// headroom is the memory that a table leaves for the rest of the miner and the rig.
	headroom = 256 << 20
)

// A table is a whole dataset in memory. Any number of goroutines may build it,
// a chunk at a time, and stop when they please.
type table struct {
	dataset   *kernels.Dataset // nil while it is the spare
	fill      func(*kernels.Dataset, uint32, []kernels.Item)
	available func() (uint64, error)
	freeSpare func() bool // reports whether the engine had a spare table
	reserve   uint64      // bytes to leave free

	claimed, built atomic.Uint64 // items
	unlogged       atomic.Int64  // the least percentage that has not been logged

	mu    sync.RWMutex // builders share it, and release takes it alone
	items []kernels.Item
	free  func()
	err   error // why it was given up
}

// newTable returns an empty table, if it would leave the headroom and extra free.
func (e *engine) newTable(dataset *kernels.Dataset, extra uint64) (_ *table, err error) {
	t := &table{dataset: dataset, fill: e.kernel.Fill, available: e.available, freeSpare: e.spare.Clear}
	if spare.IsTiny(dataset) {
		t.items, t.free = make([]kernels.Item, dataset.Items), func() {}
		return t, nil
	}
	size := dataset.Bytes()
	nextCache := size / 64
	t.reserve = headroom + nextCache + extra
	if err := t.checkRoom(size, t.reserve); err != nil {
		return nil, err
	}
	if t.items, t.free, err = memory.Map[kernels.Item](int(dataset.Items)); err != nil {
		return nil, fmt.Errorf("the dataset of epoch %d needs %v of memory: %w", dataset.Epoch.Number, logs.Bytes(size), err)
	}
	return t, nil
}

// checkRoom frees the engine's spare table if memory is short.
func (t *table) checkRoom(need, reserve uint64) error {
	available, err := t.available()
	if err == nil && available < need+reserve && t.freeSpare() {
		available, err = t.available()
	}
	if err != nil {
		return fmt.Errorf("cannot tell how much memory is free: %w", err)
	}
	if available < need+reserve {
		return fmt.Errorf("the dataset of epoch %d needs %v of memory and %v to spare, but only %v is available",
			t.dataset.Epoch.Number, logs.Bytes(need), logs.Bytes(reserve), logs.Bytes(available))
	}
	return nil
}

// build fills chunks until none is left to claim, ctx ends or more says no.
func (t *table) build(ctx context.Context, more func() bool) {
	total := uint64(t.dataset.Items)
	for ctx.Err() == nil && more() {
		first := t.claimed.Add(chunkItems) - chunkItems
		if first >= total {
			return
		}
		// Pages are taken only as they are written, so another program can get
		// to them first. The table is then given up, or the system would kill lode.
		if first > 0 && first%itemsPerCheck == 0 {
			rest := t.dataset.Bytes() / total * (total - first)
			if err := t.checkRoom(rest, t.reserve/2); err != nil {
				t.release(fmt.Errorf("memory ran short at %d%%: the rest of %w", t.percent(), err))
			}
		}
		t.fillChunk(first, min(first+chunkItems, total))
	}
}

func (t *table) fillChunk(first, end uint64) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if t.items != nil {
		t.fill(t.dataset, uint32(first), t.items[first:end])
		t.built.Add(end - first)
	}
}

// buildInBackground builds on a quarter of one thread.
func (t *table) buildInBackground(ctx context.Context) {
	const restPerWork = 3
	awake := time.Now()
	t.build(ctx, func() bool {
		if time.Since(awake) >= batchTime {
			select {
			case <-time.After(restPerWork * batchTime):
			case <-ctx.Done():
			}
			awake = time.Now()
		}
		return ctx.Err() == nil
	})
}

func (t *table) percent() int { return int(100 * t.built.Load() / uint64(t.dataset.Items)) }

// shouldLog is true for the first caller to reach a percentage, who logs it.
func (t *table) shouldLog(percent int) bool {
	least := t.unlogged.Load()
	return int64(percent) >= least && t.unlogged.CompareAndSwap(least, int64(percent)+1)
}

// whole returns the items, or nil if there is no table or it is unfinished.
func (t *table) whole() []kernels.Item {
	if t == nil || t.percent() < 100 {
		return nil
	}
	return t.items
}

// isUsable reports whether there is a table, and it has not been given up.
func (t *table) isUsable() bool { return t != nil && t.failure() == nil }

// failure returns why the table was given up, if it was.
func (t *table) failure() error {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.err
}

// release frees the table, if there is one. It waits for builders but not for
// searches, so while those run it is only for a table that is unfinished.
func (t *table) release(cause error) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.items != nil {
		t.free()
		t.items, t.err = nil, cause
		t.claimed.Store(math.MaxUint32) // past any dataset's end, so that builders stop
	}
}
