package keccak

import (
	"golang.org/x/sys/cpu"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/simd"
)

func vectorKernels() []kernels.CPUKernel {
	return []kernels.CPUKernel{
		// On Zen 5 the pair is a tenth faster with a core to itself, and a sixth
		// slower while the core's other thread is busy.
		simd.Race("avx512", cpu.X86.HasAVX512F, precompute, searchAVX512, searchAVX512Pair),
		simd.Kernel("avx2", cpu.X86.HasAVX2, precompute, searchAVX2),
	}
}
