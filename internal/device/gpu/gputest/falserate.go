package gputest

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/rig/selftest"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// testFalseRate checks enough finds to expect eight false ones at the stated rate. A hash
// that is miscalculated is as likely a find as any other, so the finds are a fair sample.
func testFalseRate(t *testing.T, spec *kernels.Spec, lane backends.Lane) {
	const expected, most, noncesPerFind = 8, 16, 16
	puzzle := kernels.Puzzle{Message: spec.Known().Message, Limit: math.MaxUint32 / noncesPerFind}
	found, err := selftest.SearchAll(t.Context(), lane, puzzle, work.Range{Count: uint64(expected / spec.FalseRate * noncesPerFind)})
	if err != nil {
		t.Fatal(err)
	}
	var wrong atomic.Int64
	var checks sync.WaitGroup
	for nonces := range slices.Chunk(found, 1<<16) {
		checks.Go(func() {
			for _, nonce := range nonces {
				if hash, _ := spec.Define(puzzle.Message, nil, nonce); hash.Top() > puzzle.Limit {
					wrong.Add(1)
				}
			}
		})
	}
	checks.Wait()
	t.Logf("%d of %d finds are false", wrong.Load(), len(found))
	if wrong.Load() > most {
		t.Errorf("that is too many for a rate of %g", spec.FalseRate)
	}
}
