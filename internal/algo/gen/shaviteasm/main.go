// Command shaviteasm writes the vector kernels of kernels/shavite.
package main

//go:generate go run . -out ../../../../kernels/shavite/search_amd64.s -stubs ../../../../kernels/shavite/search_amd64.go -pkg shavite

import (
	"github.com/lodeminer/lode/internal/algo/gen/asm"
	"github.com/lodeminer/lode/internal/algo/gen/vector"
)

// inputs is what the search is given: the first chain, and for each of the two
// hashes its block (for nonce 0) and what its counter adds to the keys.
const inputs = "struct{initial [4][4]uint32; blocks [2][8][4]uint32; counters [2][4][4]uint32}"

const (
	nonceQuad = 4 // of the inner block: the nonce is its last word
	topQuad   = 1 // of the outer chain, likewise
)

// lag is about half a round of operations. Staggered by that, some batches make
// keys with AES while the others make them with xors.
const lag = 14

func main() {
	search("searchVAES512", vector.AVX512, 5)
	search("searchVAES256", vector.AVX2, 4)
	search("searchAESNI", vector.SSE, 4)
	asm.Generate()
}

// search emits a function that hashes some batches at once. Each key depends on
// the one before, so it takes several batches to keep the AES units busy;
// more than these would overflow the micro-op cache.
func search(name string, isa vector.ISA, batches int) {
	s := vector.NewSearch(name, isa, 16, inputs)
	var programs []*vector.Program
	for batch := range batches {
		p := s.NewProgram()
		s.Report(doubleHash(s, p, batch)[topQuad])
		programs = append(programs, p)
	}
	s.Run(lag, programs...)
	s.Finish()
}

func doubleHash(s *vector.Search, p *vector.Program, batch int) chain {
	var initial chain
	var blocks [2]row
	var counters [2]counter
	for i := range initial {
		initial[i] = s.Input(s.Inputs().Field("initial").Index(i).Index(0))
	}
	for hash := range 2 {
		for i := range blocks[hash] {
			blocks[hash][i] = s.Input(s.Inputs().Field("blocks").Index(hash).Index(i).Index(0))
		}
		for i := range counters[hash] {
			counters[hash][i] = s.Input(s.Inputs().Field("counters").Index(hash).Index(i).Index(0))
		}
	}

	blocks[0][nonceQuad] = p.Xor(s.Nonces(p, batch), blocks[0][nonceQuad])
	inner := compress(p, initial, blocks[0], counters[0])
	copy(blocks[1][:], inner[:])
	return compress(p, initial, blocks[1], counters[1])
}
