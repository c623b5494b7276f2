package shavite

import (
	"github.com/klauspost/cpuid/v2"
	"golang.org/x/sys/cpu"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/simd"
)

func vectorKernels() []kernels.CPUKernel {
	return []kernels.CPUKernel{
		simd.Kernel("vaes512", cpu.X86.HasAVX512VAES && cpu.X86.HasAVX512BW, prepare, searchVAES512),
		// Package cpu reports vector AES only with AVX-512, which Zen 3 and Alder Lake lack.
		simd.Kernel("vaes256", cpu.X86.HasAES && cpu.X86.HasAVX2 && cpuid.CPU.Has(cpuid.VAES), prepare, searchVAES256),
		simd.Kernel("aesni", cpu.X86.HasAES && cpu.X86.HasSSE41, prepare, searchAESNI),
	}
}
