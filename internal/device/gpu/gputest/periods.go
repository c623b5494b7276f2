package gputest

import (
	"math"
	"testing"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/rig/selftest"
	"github.com/lodeminer/lode/internal/rig/selftest/enginetest"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// testPeriods follows heights that jump, step and go down, or if it is to be
// brief tries only the known answer's.
func testPeriods(t *testing.T, spec *kernels.Spec, device backends.Device, brief bool) {
	names := device.Kernels(spec)
	engine := enginetest.Open(t, spec, device, backends.Options{Kernel: names[len(names)-1]})
	if brief {
		return
	}
	lane, dataset, nonces := engine.Lanes()[0], spec.Known().Dataset, work.Range{Start: 1<<32 - 20, Count: 40}
	for _, period := range []uint64{100_000, 100_001, 0, 100_000} {
		puzzle := kernels.Puzzle{Message: spec.Rules.Message([]byte{0: 1, 31: 0}, period*spec.Rules.PeriodLength), Dataset: dataset, Limit: math.MaxUint32 / 2}
		var want []uint64
		for nonce := nonces.Start; nonces.Contains(nonce); nonce++ {
			if hash, _ := spec.Define(puzzle.Message, dataset, nonce); hash.Top() <= puzzle.Limit {
				want = append(want, nonce)
			}
		}
		awaitProgram(t, lane, puzzle)
		if err := selftest.Expect(t.Context(), lane, puzzle, nonces, want); err != nil {
			t.Errorf("period %d: %v", period, err)
		}
	}
}

// awaitProgram returns once a lane can search a puzzle, however slow the compiler.
func awaitProgram(t *testing.T, lane backends.Lane, puzzle kernels.Puzzle) {
	for {
		_, searched, err := lane.Search(t.Context(), puzzle, work.Range{Count: 1}, nil)
		if err != nil {
			t.Fatal(err)
		}
		if searched > 0 {
			return
		}
	}
}
