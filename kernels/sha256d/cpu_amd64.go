package sha256d

import (
	"github.com/klauspost/cpuid/v2"
	"golang.org/x/sys/cpu"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/simd"
)

func vectorKernels() []kernels.CPUKernel {
	return []kernels.CPUKernel{
		simd.Kernel("avx512", cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW, newMidstate, searchAVX512),
		// Package cpu does not report the SHA extensions.
		simd.Kernel("shani", cpuid.CPU.Has(cpuid.SHA) && cpu.X86.HasSSE41, newMidstate, searchSHANI),
		simd.Kernel("avx2", cpu.X86.HasAVX2, newMidstate, searchAVX2),
	}
}
