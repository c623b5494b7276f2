package autolykos2

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

const (
	// maxHeight is the largest height that Ergo's signed 32-bit field holds.
	maxHeight = math.MaxInt32

	// The table grows by 5% at firstGrowth, and then every growthStep blocks up to lastGrowth.
	firstEntries = 1 << 26
	firstGrowth  = 614_400
	growthStep   = 51_200
	lastGrowth   = 4_198_400
)

// entriesAt returns the size of the table at a height.
func entriesAt(height int) uint32 {
	entries := uint32(firstEntries)
	for growth := firstGrowth; growth <= min(height, lastGrowth); growth += growthStep {
		entries = entries / 100 * 105
	}
	return entries
}

func layout(epoch work.Epoch) kernels.Layout {
	return kernels.Layout{Items: entriesAt(epoch.Number), ItemWords: itemWords}
}

// load has no cache to build, since an entry depends only on its index and the height.
func load(_ context.Context, epoch work.Epoch) (*kernels.Dataset, error) {
	return &kernels.Dataset{Epoch: epoch, Items: entriesAt(epoch.Number), ItemWords: itemWords}, nil
}

// toyDataset returns a dataset that is too small to be any height's. All of it is in
// Head, so the host checks hundreds of hashes in no time.
func toyDataset(height int, entries uint32) *kernels.Dataset {
	dataset := &kernels.Dataset{Epoch: work.Epoch{Number: height}, Items: entries, ItemWords: itemWords}
	dataset.Head = make([]uint32, entries*itemWords)
	fill(dataset, 0, dataset.Head)
	return dataset
}

// coverage is the chance that all of a hash's reads fall among the first held entries.
// A summand's index is the remainder of a number of only 32 bits, so it favours the
// table's start. Ignoring that would understate a small card's rate by as much as a fifth.
func coverage(held, entries uint32) float64 {
	const numbers = 1 << 32
	laps, rest := numbers/uint64(entries), numbers%uint64(entries)
	summand := float64(laps*uint64(held)+min(rest, uint64(held))) / numbers
	return float64(held) / float64(entries) * math.Pow(summand, summands)
}

// heights are [work.Epochs] of one block each, numbered by height.
type heights struct{}

func (heights) At(height uint64) (work.Epoch, error) {
	if height > maxHeight {
		return work.Epoch{}, fmt.Errorf("height %d is over %d, the largest", height, maxHeight)
	}
	return work.Epoch{Number: int(height)}, nil
}

func (heights) OfSeed(work.Seed) (work.Epoch, error) {
	return work.Epoch{}, errors.New("autolykos2 has no seed hashes: a job must state its height")
}

func (h heights) Next(epoch work.Epoch) (work.Epoch, bool) {
	next, err := h.At(uint64(epoch.Number) + 1)
	return next, err == nil
}

func (heights) Start(number int) (uint64, error) {
	if number < 0 || number > maxHeight {
		return 0, fmt.Errorf("epoch %d is not between 0 and %d, the largest", number, maxHeight)
	}
	return uint64(number), nil
}
