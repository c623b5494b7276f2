package ethash

import (
	"embed"
	"encoding/binary"
	"math"

	"github.com/lodeminer/lode/internal/algo/keccakf"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/gpujob"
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

// A gpuJob is struct Job in gpu/ethash.cu.
type gpuJob struct {
	pages, cacheRows modulus
	roundConstants   [keccakf.Rounds][2]uint32
	header           [8]uint32
}

// A modulus comes with its reciprocal, since a card divides slowly.
type modulus struct{ value, reciprocal uint32 }

func newModulus(value uint32) modulus { return modulus{value, math.MaxUint32 / value} }

func gpuConstants(puzzle kernels.Puzzle) []uint32 {
	job := gpuJob{
		pages:     newModulus(puzzle.Dataset.Items / itemsPerPage),
		cacheRows: newModulus(uint32(len(puzzle.Dataset.Cache))),
	}
	for round, constant := range keccakf.RoundConstants {
		job.roundConstants[round] = [2]uint32{uint32(constant), uint32(constant >> 32)}
	}
	for i := range len(puzzle.Message) / 4 {
		job.header[i] = binary.LittleEndian.Uint32(puzzle.Message[4*i:])
	}
	return gpujob.Words(&job)
}
