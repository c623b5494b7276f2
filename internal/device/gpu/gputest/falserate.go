package gputest

import (
	"math"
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
func testFalseRate(t *testing.T, spec *kernels.Spec, engine backends.Engine) {
	const expected, most, noncesPerFind = 8, 16, 16
	const piece = 200 * noncesPerFind // The finds of one piece fit a launch's results.
	puzzle := kernels.Puzzle{Message: spec.Known().Message, Limit: math.MaxUint32 / noncesPerFind}
	var finds, wrong atomic.Int64
	check := func(found []uint64) {
		finds.Add(int64(len(found)))
		for _, nonce := range found {
			if hash, _ := spec.Define(puzzle.Message, nil, nonce); hash.Top() > puzzle.Limit {
				wrong.Add(1)
			}
		}
	}
	var running sync.WaitGroup
	lanes := engine.Lanes()
	for i, lane := range lanes {
		running.Go(func() {
			for start := i * piece; start < int(expected/spec.FalseRate*noncesPerFind); start += len(lanes) * piece {
				found, err := selftest.SearchAll(t.Context(), lane, puzzle, work.Range{Start: uint64(start), Count: piece})
				if err != nil {
					t.Error(err)
					return
				}
				running.Go(func() { check(found) })
			}
		})
	}
	running.Wait()
	t.Logf("%d of %d finds are false", wrong.Load(), finds.Load())
	if wrong.Load() > most {
		t.Errorf("that is too many for a rate of %g", spec.FalseRate)
	}
}
