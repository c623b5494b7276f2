package dag

import (
	"fmt"
	"math"
	"slices"

	"github.com/lodeminer/lode/work"
)

// maxHeight is the most that a block's header can hold.
const maxHeight = math.MaxUint32

// Epochs are [work.Epochs] of equal length, whose seeds come from [Seeds].
type Epochs struct {
	Length uint64 // in blocks
	Last   int    // the number of the last epoch that lode mines
	// SeedStep is how far each epoch moves along Seeds. If it is over 1, Lookalike names
	// the algorithm that uses the seeds in between.
	SeedStep  int
	Lookalike string

	// From the height PinnedFrom on, unless that is 0, every block is in the epoch PinnedTo.
	PinnedFrom uint64
	PinnedTo   int
}

// At implements [work.Epochs].
func (e Epochs) At(height uint64) (work.Epoch, error) {
	if height > maxHeight {
		return work.Epoch{}, fmt.Errorf("height %d is over %d, the largest", height, uint64(maxHeight))
	}
	number := int(height / e.Length)
	if e.PinnedFrom > 0 && height >= e.PinnedFrom {
		number = e.PinnedTo
	}
	if err := e.check(number); err != nil {
		return work.Epoch{}, fmt.Errorf("height %d is too great: %w", height, err)
	}
	return work.Epoch{Number: number, Seed: Seeds()[number*e.SeedStep]}, nil
}

// OfSeed implements [work.Epochs].
func (e Epochs) OfSeed(seed work.Seed) (work.Epoch, error) {
	index := slices.Index(Seeds()[:e.Last*e.SeedStep+1], seed)
	switch {
	case index < 0:
		return work.Epoch{}, fmt.Errorf("seed hash %x is not that of any epoch up to %d, the largest", seed, e.Last)
	case index%e.SeedStep != 0:
		return work.Epoch{}, fmt.Errorf("seed hash %x is not one of this algorithm's: the pool may be mining %s, at epoch %d", seed, e.Lookalike, index)
	}
	return work.Epoch{Number: index / e.SeedStep, Seed: seed}, nil
}

// Next implements [work.Epochs].
func (e Epochs) Next(epoch work.Epoch) (work.Epoch, bool) {
	if e.PinnedFrom > 0 && epoch.Number == e.PinnedTo {
		return work.Epoch{}, false
	}
	next, err := e.At(uint64(epoch.Number+1) * e.Length)
	return next, err == nil
}

// Start implements [work.Epochs].
func (e Epochs) Start(number int) (uint64, error) {
	if err := e.check(number); err != nil {
		return 0, err
	}
	return uint64(number) * e.Length, nil
}

func (e Epochs) check(number int) error {
	if number < 0 || number > e.Last {
		return fmt.Errorf("epoch %d is not between 0 and %d, the largest", number, e.Last)
	}
	return nil
}
