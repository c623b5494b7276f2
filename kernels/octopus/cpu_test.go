package octopus

import (
	"math"
	"slices"
	"testing"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/backends/cpu"
	"github.com/lodeminer/lode/internal/rig/selftest/enginetest"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/kerneltest"
)

// The kernels share one scanner, so the fastest stands for all in the common suite.
func TestTheFastestKernelConforms(t *testing.T) {
	devices, err := cpu.Backend.Devices()
	if err != nil {
		t.Fatal(err)
	}
	enginetest.RunEngine(t, Octopus, enginetest.Open(t, Octopus, devices[0], backends.Options{Threads: 2}))
}

func TestKernelsAgreeWithTheDefinition(t *testing.T) {
	answer := known()
	for _, kernel := range kerneltest.Supported(Octopus) {
		table := kerneltest.WholeTable(kernel, answer.Dataset)
		for _, answer.Nonce = range []uint64{0, 1<<32 + 13, math.MaxUint64} {
			answer.Hash, _ = define(answer.Message, answer.Dataset, answer.Nonce)
			checkFinds(t, kernel, answer, table)
			checkFinds(t, kernel, answer, nil)
		}
	}
}

func TestKernelsDoNotAllocate(t *testing.T) {
	answer := known()
	puzzle := kernels.Puzzle{Message: answer.Message, Dataset: answer.Dataset, Limit: math.MaxUint32}
	for _, kernel := range kerneltest.Supported(Octopus) {
		scanner, found := kernel.New(), make([]uint64, 0, kernel.Group)
		table := kerneltest.WholeTable(kernel, answer.Dataset)
		allocations := testing.AllocsPerRun(3, func() {
			for _, table := range [][]uint32{table, nil} {
				scanner.Load(puzzle, table)
				scanner.Scan(0, kernel.Group, found)
			}
		})
		if allocations > 0 {
			t.Errorf("%s allocates %v times", kernel.Name, allocations)
		}
	}
}

// checkFinds holds a kernel to all of a hash's top 32 bits.
func checkFinds(t *testing.T, kernel kernels.CPUKernel, a kernels.KnownAnswer, table []uint32) {
	t.Helper()
	scanner := kernel.New()
	for _, limit := range []uint32{a.Hash.Top(), max(a.Hash.Top(), 1) - 1} {
		scanner.Load(kernels.Puzzle{Message: a.Message, Dataset: a.Dataset, Limit: limit}, table)
		if found := slices.Contains(scanner.Scan(a.Nonce&^(kernel.Group-1), kernel.Group, nil), a.Nonce); found != (limit == a.Hash.Top()) {
			t.Errorf("%s: nonce %#x, hash %v, limit %#08x: found = %v", kernel.Name, a.Nonce, a.Hash, limit, found)
		}
	}
}
