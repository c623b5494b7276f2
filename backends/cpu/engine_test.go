package cpu

import (
	"slices"
	"testing"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// oneFind is a scanner whose only solution is its own value.
type oneFind uint64

func (oneFind) Load(kernels.Puzzle, []uint32) {}

func (f oneFind) Scan(start, count uint64, found []uint64) []uint64 {
	if (work.Range{Start: start, Count: count}).Contains(uint64(f)) {
		return append(found, uint64(f))
	}
	return found
}

func TestFindDoesNotWaitForTheRestOfItsBatch(t *testing.T) {
	l := newLane(&engine{kernel: kernels.CPUKernel{Group: 4, New: func() kernels.Scanner { return oneFind(9) }}})
	found, searched, err := l.Search(t.Context(), kernels.Puzzle{}, work.Range{Count: 1000}, []uint64{1})
	if err != nil || searched != 12 || !slices.Equal(found, []uint64{1, 9}) {
		t.Errorf("found %v in %d nonces, with the error %v", found, searched, err)
	}
}
