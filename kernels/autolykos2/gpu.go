package autolykos2

import (
	"embed"
	"encoding/binary"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/gpujob"
)

//go:embed gpu
var gpuFiles embed.FS

const (
	blockThreads = 256
	// threadBytes is a thread's part of struct Shared in gpu/autolykos2.cu: two slots of
	// the queue, and room for the queue's count and a claim.
	threadBytes = 2*(32+4+4) + 1
)

var gpuKernels = []kernels.GPUKernel{{
	Name:           "plain",
	Files:          gpuFiles,
	Source:         "gpu/autolykos2.cu",
	Threads:        blockThreads,
	Blocks:         4,
	Chunk:          8 * blockThreads,
	SharedBytes:    threadBytes * blockThreads,
	ShortBlocks:    true,
	FetchBytes:     4 * itemWords,
	BackgroundPart: 0.5, // With 1, an H100 builds in 8 s instead of 15, and loses 13 times as much.
	Constants:      gpuConstants,
}}

// A gpuJob is struct Job in gpu/autolykos2.cu.
type gpuJob struct {
	entries gpujob.Modulus
	height  uint32
	message [messageBytes / 4]uint32
}

// gpuConstants needs no message to build a table.
func gpuConstants(puzzle kernels.Puzzle) []uint32 {
	job := gpuJob{entries: gpujob.NewModulus(puzzle.Dataset.Items), height: uint32(puzzle.Dataset.Epoch.Number)}
	for i := range len(puzzle.Message) / 4 {
		job.message[i] = binary.BigEndian.Uint32(puzzle.Message[4*i:])
	}
	return gpujob.Words(&job)
}
