package shavite

import (
	"embed"
	"slices"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/gpujob"
)

//go:embed gpu
var gpuFiles embed.FS

// The kernels are named after the shared memory that their tables take. The last
// two have blocks small enough for AMD's cards.
var gpuKernels = []kernels.GPUKernel{
	bitsliced(withDotProducts(gpuKernel("128k-bitsliced", 32, 640, 1))),
	gpuKernel("128k", 32, 768, 1),
	gpuKernel("64k", 16, 768, 1),
	withDotProducts(gpuKernel("32k-dp4a", 8, 768, 1)),
	gpuKernel("32k", 8, 256, 2),
	gpuKernel("4k", 1, 128, 4),
}

// bitsliced does two of each 24 AES rounds with no lookups. With four, or with
// smaller tables, the extra instructions cost more than the lookups did.
func bitsliced(kernel kernels.GPUKernel) kernels.GPUKernel {
	kernel.Defines["BITSLICED_KEYS"] = 2
	return kernel
}

func withDotProducts(kernel kernels.GPUKernel) kernels.GPUKernel {
	kernel.Defines["DOT_PRODUCTS"], kernel.Capability = 1, 61
	return kernel
}

func gpuKernel(name string, copies, threads, blocks int) kernels.GPUKernel {
	const tableBytes = 4 * 256
	return kernels.GPUKernel{
		Name:        name,
		Files:       gpuFiles,
		Source:      "gpu/shavite.cu",
		Defines:     map[string]int64{"COPIES": int64(copies), "DOT_PRODUCTS": 0, "BITSLICED_KEYS": 0, "TEAM": int64(threads)},
		Threads:     threads,
		Blocks:      blocks,
		Chunk:       4 * uint64(threads),
		SharedBytes: len(tables) * copies * tableBytes,
		Constants:   gpuConstants,
	}
}

// A gpuJob is struct Job in gpu/shavite.cu, which describes the fields.
type gpuJob struct {
	table   [256]uint32
	initial chain

	firstA     [2]quad
	firstEntry quad
	firstRow0  [3]quad
	firstRow1  [8]quad

	secondC       quad
	secondPadding [4]quad
}

// gpuConstants runs the start of both passes with zeros for all that the nonce
// decides, and keeps what does not depend on those.
func gpuConstants(puzzle kernels.Puzzle) []uint32 {
	job := gpuJob{table: tables[0], initial: initial}
	a, b, c, d := initial[0], initial[1], initial[2], initial[3]

	first := expand(pad(slices.Concat(puzzle.Message[:4*nonceWord], make([]byte, 4))), 640)
	job.firstA[0] = a.xor(first.feistel(b, 0))
	job.firstA[1] = d.xor(first.feistel(job.firstA[0], rowWords))
	entry := d.xor(first.at(16))
	job.firstEntry = entry.round().xor(roundOfWord(entry[3], 3))
	for q := range job.firstRow0 {
		job.firstRow0[q] = first.at(20 + 4*q)
	}
	for q := range job.firstRow1 {
		job.firstRow1[q] = first.at(rowWords + 4*q)
		if q >= nonceWord/4 {
			job.firstRow1[q] = job.firstRow1[q].xor(roundOfWord(0, 2))
		}
	}

	second := expand(pad(make([]byte, digestBytes)), 512)
	job.secondC = c.xor(second.feistel(d, 16))
	for q := range job.secondPadding {
		word := rowWords + 16 + 4*q
		job.secondPadding[q] = second.at(word).xor(second.at(word - 4))
	}
	return gpujob.Words(&job)
}

// roundOfWord returns what word i of a quad adds to its round.
func roundOfWord(word uint32, i int) (part quad) {
	for row := range 4 {
		part[(i+4-row)%4] = tables[row][byte(word>>(8*row))]
	}
	return part
}
