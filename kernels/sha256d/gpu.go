package sha256d

import (
	"embed"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/gpujob"
)

//go:embed gpu
var gpuFiles embed.FS

var gpuKernels = []kernels.GPUKernel{
	gpuKernel("doubles", 70, 512, 2, 1),
	gpuKernel("multiplies", 70, 512, 2, 0),
	gpuKernel("plain", 0, 256, 3, 0),
}

// A gpuJob is struct Job in gpu/sha256d.cu.
type gpuJob struct {
	midstate [8]uint32
	tail     [3]uint32
}

// gpuKernel returns a kernel that, if doubles is 1, expands the message on the
// double-precision pipe.
func gpuKernel(name string, capability, threads, blocks int, doubles int64) kernels.GPUKernel {
	return kernels.GPUKernel{
		Name:   name,
		Files:  gpuFiles,
		Source: "gpu/sha256d.cu",
		// Warps that keep in step share the long loop's instruction fetches.
		Defines:     map[string]int64{"DOUBLES": doubles, "TEAM": int64(threads)},
		Threads:     threads,
		Blocks:      blocks,
		Chunk:       4 * uint64(threads),
		SharedBytes: 16,
		Capability:  capability,
		FastDoubles: doubles == 1,
		Constants: func(puzzle kernels.Puzzle) []uint32 {
			m := newMidstate(puzzle.Message)
			return gpujob.Words(&gpuJob{midstate: m.state, tail: [3]uint32(m.tail[:])})
		},
	}
}
