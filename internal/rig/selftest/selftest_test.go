package selftest_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/backends/cpu"
	"github.com/lodeminer/lode/internal/rig/selftest"
	"github.com/lodeminer/lode/internal/rig/selftest/enginetest"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/ethash"
	"github.com/lodeminer/lode/kernels/keccak"
	"github.com/lodeminer/lode/work"
)

// A flawed engine is a correct one with a common bug of mining kernels.
type flawed struct {
	backends.Engine
	backends.Lane
	before func(*kernels.Puzzle, *work.Range)
	after  func([]uint64) []uint64
}

func (f flawed) Lanes() []backends.Lane { return []backends.Lane{f} }

func (f flawed) Search(ctx context.Context, puzzle kernels.Puzzle, nonces work.Range, found []uint64) ([]uint64, uint64, error) {
	claimed := nonces.Count
	if f.before != nil {
		f.before(&puzzle, &nonces)
	}
	more, err := selftest.SearchAll(ctx, f.Lane, puzzle, nonces)
	if f.after != nil {
		more = f.after(more)
	}
	return append(found, more...), claimed, err
}

func TestCheckCatchesEachFlaw(t *testing.T) {
	processors, _ := cpu.Backend.Devices()
	correct := enginetest.Open(t, keccak.Keccak, processors[0], backends.Options{Threads: 1})
	check := func(f flawed) error {
		f.Engine, f.Lane = correct, correct.Lanes()[0]
		return selftest.Check(t.Context(), keccak.Keccak, f)
	}
	if err := check(flawed{}); err != nil {
		t.Fatal(err)
	}
	for name, f := range map[string]flawed{
		"one result slot":      {after: func(found []uint64) []uint64 { return found[:min(len(found), 1)] }},
		"silent overflow":      {after: func(found []uint64) []uint64 { return found[:min(len(found), 255)] }},
		"a find twice":         {after: func(found []uint64) []uint64 { return append(found, found[:min(len(found), 1)]...) }},
		"a reserved nonce":     {after: func(found []uint64) []uint64 { return slices.DeleteFunc(found, isLast) }},
		"a strict comparison":  {before: func(p *kernels.Puzzle, _ *work.Range) { p.Limit-- }},
		"a padded limit":       {before: func(p *kernels.Puzzle, _ *work.Range) { p.Limit |= 0xff }},
		"running past the end": {before: func(_ *kernels.Puzzle, r *work.Range) { r.Count = (r.Count + 7) &^ 7 }},
		"skipping the first":   {before: func(_ *kernels.Puzzle, r *work.Range) { _, *r = r.Cut(1) }},
	} {
		if check(f) == nil {
			t.Errorf("%s passes", name)
		}
	}
}

func isLast(nonce uint64) bool { return nonce == math.MaxUint32 }

// A halfBlind scanner finds nothing in one of its two modes: with a table, or without.
type halfBlind struct {
	kernels.Scanner
	blindWithTable, blind bool
}

func (s *halfBlind) Load(puzzle kernels.Puzzle, table []uint32) {
	s.blind = s.blindWithTable == (table != nil)
	s.Scanner.Load(puzzle, table)
}

func (s *halfBlind) Scan(first, count uint64, found []uint64) []uint64 {
	if s.blind {
		return found
	}
	return s.Scanner.Scan(first, count, found)
}

func TestAProcessorIsProvedWithATableAndWithout(t *testing.T) {
	processors, _ := cpu.Backend.Devices()
	for _, withTable := range []bool{false, true} {
		spec := *ethash.Ethash
		kernel := spec.CPU[len(spec.CPU)-1]
		newScanner := kernel.New
		kernel.New = func() kernels.Scanner { return &halfBlind{Scanner: newScanner(), blindWithTable: withTable} }
		spec.CPU = []kernels.CPUKernel{kernel}
		if _, err := selftest.Open(t.Context(), processors[0], &spec, backends.Options{Threads: 1}); !errors.Is(err, selftest.ErrFailed) {
			t.Errorf("a kernel that is blind (with a table: %v) led to %v", withTable, err)
		}
	}
}
