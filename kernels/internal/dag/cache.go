package dag

import (
	"context"
	"runtime/debug"

	"github.com/lodeminer/lode/internal/host/memory"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

const (
	cachePasses = 3 // over the cache, after it is first filled
	// rowsPerCheck is under a millisecond's work.
	rowsPerCheck = 1024
)

// A rowHasher sets next to Keccak-512 of previous^other. It may start to fetch
// upcoming, which is likely to be the next call's other.
type rowHasher func(next, previous, other, upcoming *Item)

func plainNextRow(next, previous, other, _ *Item) {
	var mix Item
	for i := range mix {
		mix[i] = previous[i] ^ other[i]
	}
	*next = hashItem(&mix)
}

// NewDataset builds the cache of an epoch whose dataset has a layout.
func NewDataset(ctx context.Context, epoch work.Epoch, layout kernels.Layout) (*kernels.Dataset, error) {
	cache, err := newCache(ctx, epoch.Seed, uint32(layout.CacheBytes/itemBytes))
	if err != nil {
		return nil, err
	}
	return &kernels.Dataset{Epoch: epoch, Items: layout.Items, ItemWords: itemWords, Cache: cache}, nil
}

// Layout returns the layout of a dataset from the number of rows in its cache
// and the number of items in its table.
func Layout(rows, items uint32) kernels.Layout {
	return kernels.Layout{Items: items, ItemWords: itemWords, CacheBytes: itemBytes * uint64(rows)}
}

// newCache builds the cache of a seed, which can take seconds. It fails if the host
// lacks the memory.
func newCache(ctx context.Context, seed work.Seed, rows uint32) ([]uint32, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if rows >= CacheRows(0) {
		debug.FreeOSMemory() // the collector would keep a past epoch's cache for minutes
		if err := memory.Check(uint64(rows) * 4 * itemWords); err != nil {
			return nil, err
		}
	}
	cache := make([]uint32, itemWords*int(rows))
	memory.PreferHugePages(cache)
	return cache, fillCache(ctx, ItemsOf(cache), seed, fastestNextRow())
}

// fillCache grows a seed into a cache. Each row needs the one before, so the
// time that one hash takes is all that counts.
func fillCache(ctx context.Context, cache []Item, seed work.Seed, nextRow rowHasher) error {
	rows := uint32(len(cache))
	cache[0] = Keccak512(seed[:])
	at := func(i uint32) *Item { return &cache[i%rows] }
	previous, zero := at(0), new(Item)
	for step := uint32(1); step < (1+cachePasses)*rows; step++ {
		if step%rowsPerCheck == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		next, other, upcoming := at(step), zero, zero
		if step >= rows {
			other, upcoming = at(next[0]), at(at(step + 1)[0])
		}
		nextRow(next, previous, other, upcoming)
		previous = next
	}
	return nil
}
