package sha256d

import (
	"embed"
	"slices"

	"github.com/lodeminer/lode/kernels"
)

//go:embed gpu
var gpuFiles embed.FS

var gpuKernels = []kernels.GPUKernel{
	gpuKernel("doubles", 70, 512, 2, 1),
	gpuKernel("multiplies", 70, 512, 2, 0),
	gpuKernel("plain", 0, 256, 3, 0),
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
			return slices.Concat(m.state[:], m.tail[:3])
		},
	}
}
