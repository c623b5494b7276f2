package progpow

import (
	"math"
	"strings"
	"testing"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/backends/cpu"
	"github.com/lodeminer/lode/internal/rig/selftest"
	"github.com/lodeminer/lode/internal/rig/selftest/enginetest"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/kerneltest"
)

func TestKnownAnswers(t *testing.T) {
	for _, v := range variants {
		answer := v.known()
		light := *answer.Dataset
		light.Head = light.Head[:tableWords]
		for _, dataset := range []*kernels.Dataset{answer.Dataset, &light} {
			if hash, _ := v.define(answer.Message, dataset, answer.Nonce); hash != answer.Hash {
				t.Errorf("%s: hash = %v, want %v", v.name, hash, answer.Hash)
			}
		}
	}
}

func TestKernelsConform(t *testing.T) {
	devices, err := cpu.Backend.Devices()
	if err != nil {
		t.Fatal(err)
	}
	enginetest.Run(t, KawPow, devices[0])
	for _, v := range variants {
		spec := v.spec()
		for _, name := range devices[0].Kernels(spec) {
			engine := enginetest.Open(t, spec, devices[0], backends.Options{Kernel: name, Threads: 1})
			engine.Use(nil)
			if err := selftest.Prove(t.Context(), spec, engine); err != nil {
				t.Errorf("%s, %s, without a table: %v", v.name, name, err)
			}
		}
	}
}

func TestGPUJob(t *testing.T) { kerneltest.Job[gpuJob](t, KawPow) }

func TestLargestHeights(t *testing.T) {
	for spec, largest := range map[*kernels.Spec]uint64{
		KawPow: 30_727_499, FiroPoW: math.MaxUint32, EvrProgPow: 49_163_999, MeowPow: 7_687_499, ProgPowZ: 122_909_999,
	} {
		if _, err := spec.Rules.Epochs.At(largest); err != nil {
			t.Errorf("%s: %v", spec.Name, err)
		}
		for _, height := range []uint64{largest + 1, math.MaxUint64} {
			if _, err := spec.Rules.Epochs.At(height); err == nil || !strings.Contains(err.Error(), "the largest") {
				t.Errorf("%s, height %d: got %v", spec.Name, height, err)
			}
		}
	}
}

func TestKernelsDoNotAllocate(t *testing.T) {
	answer := ProgPowZ.Known() // whose program is the longest
	puzzle := kernels.Puzzle{Message: answer.Message, Dataset: answer.Dataset, Limit: math.MaxUint32}
	for _, kernel := range kerneltest.Supported(ProgPowZ) {
		scanner, found := kernel.New(), make([]uint64, 0, kernel.Group)
		allocations := testing.AllocsPerRun(2, func() {
			for _, table := range [][]uint32{answer.Dataset.Head, nil} {
				scanner.Load(puzzle, table)
				scanner.Scan(0, kernel.Group, found)
			}
		})
		if allocations > 0 {
			t.Errorf("%s allocates %v times", kernel.Name, allocations)
		}
	}
}
