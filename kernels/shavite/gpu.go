package shavite

import (
	"embed"
	"slices"

	"github.com/lodeminer/lode/kernels"
)

//go:embed gpu
var gpuFiles embed.FS

// The kernels are named after the shared memory that their tables take. The last
// two have blocks small enough for AMD's cards.
var gpuKernels = []kernels.GPUKernel{
	gpuKernel("128k", 32, 768, 1),
	gpuKernel("64k", 16, 768, 1),
	withDotProducts(gpuKernel("32k-dp4a", 8, 768, 1)),
	gpuKernel("32k", 8, 256, 2),
	gpuKernel("4k", 1, 128, 4),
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
		Defines:     map[string]int64{"COPIES": int64(copies), "DOT_PRODUCTS": 0, "TEAM": int64(threads)},
		Threads:     threads,
		Blocks:      blocks,
		Chunk:       4 * uint64(threads),
		SharedBytes: len(tables) * copies * tableBytes,
		Constants:   gpuConstants,
	}
}

// gpuConstants runs the start of both passes with zeros for all that the nonce
// decides, and keeps what does not depend on those.
func gpuConstants(puzzle kernels.Puzzle) []uint32 {
	a, b, c, d := initial[0], initial[1], initial[2], initial[3]

	first := expand(pad(slices.Concat(puzzle.Message[:4*nonceWord], make([]byte, 4))), 640)
	a0 := a.xor(first.scramble(b, 0))
	a1 := d.xor(first.scramble(a0, rowWords))
	entry := d.xor(first.at(16))
	entry = entry.round().xor(roundOfWord(entry[3], 3))
	row1 := first[rowWords : 2*rowWords]
	for i, word := range slices.Repeat(flatten(roundOfWord(0, 2)), 4) {
		row1[16+i] ^= word
	}

	second := expand(pad(make([]byte, 64)), 512)
	ofSecond := []quad{c.xor(second.scramble(d, 16))}
	for i := rowWords + 16; i < 2*rowWords; i += 4 {
		ofSecond = append(ofSecond, second.at(i).xor(second.at(i-4)))
	}

	return slices.Concat(tables[0][:], flatten(a, b, c, d, a0, a1, entry), first[20:rowWords], row1, flatten(ofSecond...))
}

// roundOfWord returns what word i of a quad adds to its round.
func roundOfWord(word uint32, i int) (part quad) {
	for row := range 4 {
		part[(i+4-row)%4] = tables[row][byte(word>>(8*row))]
	}
	return part
}

func flatten(quads ...quad) (all []uint32) {
	for _, x := range quads {
		all = append(all, x[:]...)
	}
	return all
}
