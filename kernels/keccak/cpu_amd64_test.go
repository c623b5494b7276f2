package keccak

import (
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/lodeminer/lode/kernels/internal/kerneltest"
	"github.com/lodeminer/lode/kernels/internal/simd"
)

// Through the kernel, timing would decide which of these is tested.
func TestEachSearchOfTheRace(t *testing.T) {
	for name, search := range map[string]simd.Search[lanes]{"single": searchAVX512, "pair": searchAVX512Pair} {
		t.Run(name, func(t *testing.T) {
			kerneltest.Scanner(t, Keccak, simd.Kernel(name, cpu.X86.HasAVX512F, precompute, search))
		})
	}
}
