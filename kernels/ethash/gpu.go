package ethash

import (
	"embed"
	"encoding/binary"
	"math"
	"slices"

	"github.com/lodeminer/lode/internal/algo/keccakf"
	"github.com/lodeminer/lode/kernels"
)

//go:embed gpu
var gpuFiles embed.FS

const blockThreads = 64

// A chunk is a warp's nonces on an NVIDIA card, and otherwise a block's.
var gpuKernels = []kernels.GPUKernel{
	gpuKernel("hinted", 80, 1, 32),
	gpuKernel("plain", 0, 0, blockThreads),
}

func gpuKernel(name string, capability int, hints int64, team uint64) kernels.GPUKernel {
	return kernels.GPUKernel{
		Name:        name,
		Files:       gpuFiles,
		Source:      "gpu/ethash.cu",
		Defines:     map[string]int64{"CACHE_HINTS": hints},
		Threads:     blockThreads,
		Blocks:      10,
		Chunk:       team,
		SharedBytes: 104 * blockThreads,
		Capability:  capability,
		Constants:   gpuConstants,
	}
}

func gpuConstants(puzzle kernels.Puzzle) []uint32 {
	pages, rows := puzzle.Dataset.Items/itemsPerPage, uint32(len(puzzle.Dataset.Cache))
	job := []uint32{pages, math.MaxUint32 / pages, rows, math.MaxUint32 / rows}
	for _, constant := range keccakf.RoundConstants {
		job = append(job, uint32(constant), uint32(constant>>32))
	}
	for word := range slices.Chunk(puzzle.Message, 4) {
		job = append(job, binary.LittleEndian.Uint32(word))
	}
	return job
}
