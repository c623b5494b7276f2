package autolykos2

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/backends/cuda"
	"github.com/lodeminer/lode/backends/opencl"
	"github.com/lodeminer/lode/internal/device/gpu"
	"github.com/lodeminer/lode/internal/rig/selftest"
	"github.com/lodeminer/lode/internal/rig/selftest/enginetest"
	"github.com/lodeminer/lode/internal/testenv"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/kerneltest"
	"github.com/lodeminer/lode/work"
)

func TestGPUJob(t *testing.T) { kerneltest.Job[gpuJob](t, Autolykos2) }

// cards returns the first device of each GPU backend that has one.
func cards(t testing.TB) (found []*gpu.Card) {
	for _, backend := range []backends.Backend{cuda.Backend, opencl.Backend} {
		if devices, err := backend.Devices(); err == nil {
			found = append(found, devices[0].(*gpu.Card))
		}
	}
	if len(found) == 0 {
		testenv.Missing(t, "an OpenCL runtime, such as PoCL")
	}
	return found
}

// withRoom returns a card that is stated to have just so many bytes for a table.
func withRoom(card *gpu.Card, bytes uint64) *gpu.Card {
	const driverBytes = 256 << 20
	small := &gpu.Card{About: card.About, Traits: card.Traits, Connect: card.Connect}
	small.About.Memory = driverBytes + bytes
	return small
}

func TestOneBlockFillsAWholeTableInTheBackground(t *testing.T) {
	dataset, ignore := Autolykos2.Known().Dataset, func(float64) {}
	for _, card := range cards(t) {
		card.Traits.Units, card.Traits.Priorities = 1, true
		stored, err := card.NewTable(Autolykos2, dataset.Layout(), 0, backends.Options{})
		if err != nil {
			t.Fatal(err)
		}
		built := stored.Build(t.Context(), dataset, backends.Background, ignore)
		wrong, err := stored.Repair(t.Context(), dataset, ignore)
		if err := errors.Join(built, err, stored.Close()); err != nil || wrong > 0 {
			t.Errorf("%s: %d entries are wrong, with error %v", card.About.ID, wrong, err)
		}
	}
}

func TestATableThatLacksItsEndFindsJustTheSolutionsThatItHolds(t *testing.T) {
	known, nonces := Autolykos2.Known(), work.Range{Start: 1<<32 - 3000, Count: 5000}
	puzzle := kernels.Puzzle{Message: known.Message, Dataset: known.Dataset, Limit: math.MaxUint32 / 8}
	for _, card := range cards(t) {
		for _, held := range []uint32{known.Dataset.Items - 1, 978, 900} {
			small := withRoom(card, uint64(held)*4*itemWords)
			if card.About.Backend == "opencl" {
				small.Traits.MaxBuffer = known.Dataset.Layout().Bytes() * 3 / 10 // four parts
			}
			searcher, err := small.Open(Autolykos2, backends.Options{})
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = searcher.Close() })
			stored := enginetest.Table(t, Autolykos2, small, known.Dataset)
			searcher.Use(stored)

			want, hashed := solutionsWithin(held, puzzle, nonces)
			if err := selftest.Expect(t.Context(), searcher.Lanes()[0], puzzle, nonces, want); err != nil || len(want) == 0 {
				t.Errorf("%s with %d entries and %d solutions: %v", card.About.ID, held, len(want), err)
			}
			if expected := stored.Coverage() * float64(nonces.Count); math.Abs(hashed-expected) > 3*math.Sqrt(expected) {
				t.Errorf("%d entries hash %v nonces, and their coverage says %.0f", held, hashed, expected)
			}
		}
	}
}

// solutionsWithin returns the solutions that read only the first held entries, and
// how many of all the nonces do so.
func solutionsWithin(held uint32, puzzle kernels.Puzzle, nonces work.Range) (solutions []uint64, hashed float64) {
	whole := table{puzzle.Dataset, puzzle.Dataset.Head}
	for nonce := nonces.Start; nonces.Contains(nonce); nonce++ {
		first := firstIndex(puzzle.Message, nonce, puzzle.Dataset.Items)
		rest := indexes(seed(whole.entry(first), puzzle.Message, nonce), puzzle.Dataset.Items)
		if max(first, slices.Max(rest[:])) >= held {
			continue
		}
		if hashed++; whole.hash(puzzle.Message, nonce).Top() <= puzzle.Limit {
			solutions = append(solutions, nonce)
		}
	}
	return solutions, hashed
}
