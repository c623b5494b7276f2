// Command detiasm writes the vector kernels of kernels/deti.
package main

//go:generate go run . -out ../../../../kernels/deti/search_amd64.s -stubs ../../../../kernels/deti/search_amd64.go -pkg deti

import (
	"slices"

	"github.com/lodeminer/lode/internal/algo/gen/asm"
	"github.com/lodeminer/lode/internal/algo/gen/vector"
)

const (
	rounds    = 80
	signature = 0xaad20250
)

var (
	initial        = [5]uint32{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0}
	roundConstants = [4]uint32{0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6}
)

func main() {
	search("searchAVX512", vector.AVX512, 4)
	search("searchAVX2", vector.AVX2, 2)
	asm.Generate()
}

// search emits a function that searches within one grid, whose first coin is its
// input. One batch's rounds depend on each other and leave the processor waiting,
// so a pass has four, as many of them interleaved as there are registers for.
func search(name string, isa vector.ISA, interleaved int) {
	s := vector.NewSearch(name, isa, 4, "[56]byte")
	g := newGrid(s)
	var hashes [4]*hash
	var programs []*vector.Program
	for batch := range hashes {
		hashes[batch] = newHash(g, batch)
		programs = append(programs, hashes[batch].Program)
	}
	// Round by round, so that the set-up is done with each word before the next.
	for t := range rounds {
		g.expand(t)
		for _, h := range hashes {
			h.round(t)
		}
	}
	for _, h := range hashes {
		s.Report(h.Xor(h.a, s.Constant32(signature)))
	}
	for together := range slices.Chunk(programs, interleaved) {
		s.Run(0, together...)
	}
	s.Finish()
}

// A hash is SHA-1 of one batch, as FIPS 180-4 has it. After the last round, a is
// the first word of the digest.
type hash struct {
	*vector.Program
	grid          *grid
	batch         int
	a, b, c, d, e *vector.Value
}

func newHash(g *grid, batch int) *hash {
	word := func(i int) *vector.Value { return g.Constant32(initial[i]) }
	return &hash{g.NewProgram(), g, batch, word(0), word(1), word(2), word(3), word(4)}
}

func (h *hash) round(t int) {
	k := roundConstants[t/20]
	if t == rounds-1 {
		k += initial[0] // the digest's own addition
	}
	sum := h.grid.addWord(h.Program, h.batch, t, h.e, k)
	rotated := h.Rotate32(h.b, 30) // first, so that f may overwrite b
	sum = h.Sum32(sum, h.f(t))
	h.a, h.b, h.c, h.d, h.e = h.Sum32(sum, h.Rotate32(h.a, 5)), h.a, rotated, h.c, h.d
}

func (h *hash) f(t int) *vector.Value {
	switch t / 20 {
	case 0:
		return h.Choose(h.b, h.c, h.d)
	case 2:
		return h.Majority(h.b, h.c, h.d)
	}
	return h.Parity(h.d, h.c, h.b)
}
