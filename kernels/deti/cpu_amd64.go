package deti

import (
	"golang.org/x/sys/cpu"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/simd"
)

const (
	// gridSize is how many nonces the assembly covers with one set of tables.
	gridSize = 1 << 10
	// passSize is the most that it hashes at a time.
	passSize = 64
)

// A gridSearch is a [simd.Search] within one grid, given the grid's first coin.
type gridSearch = simd.Search[[coinSize + 1]byte]

func vectorKernels() []kernels.CPUKernel {
	return []kernels.CPUKernel{
		gridKernel("avx512", cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW, searchAVX512),
		gridKernel("avx2", cpu.X86.HasAVX2, searchAVX2),
	}
}

func gridKernel(name string, supported bool, search gridSearch) kernels.CPUKernel {
	kernel := simd.Kernel(name, supported, newCursor, func(c *cursor, limit uint32, first, end uint64) (next, hits uint64) {
		base := first &^ (gridSize - 1)
		c.seek(uint32(base))
		return search(&c.padded, limit, first, min(end, base+gridSize))
	})
	kernel.Group = passSize
	return kernel
}
