package ethash

import (
	"encoding/binary"
	"math/bits"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/dag"
)

// How many nonces are in flight. A prefetch should have arrived when its turn comes
// again, and still be in the first-level cache. The assembly takes up to 128.
const (
	tableNonces = 96
	// lightNonces is fewer so that a group, of 32,768 rows a nonce, takes only milliseconds.
	lightNonces = 32
)

const headerWords = 8

// A batch is the nonces in flight. It has no pointers, so that Go gives it no
// header and its items lie on whole cache lines.
type batch struct {
	seeds [tableNonces]item
	mixes [tableNonces]page
	keys  [tableNonces]uint32
	items [itemsPerPage * lightNonces]item // computed from the cache, if there is no table
}

// A scanner does the steps of define, each for a whole batch of nonces at a time.
type scanner struct {
	dag.ISA
	*batch
	puzzle kernels.Puzzle
	table  []item
	header item // with room for the nonce
}

func (s *scanner) Load(puzzle kernels.Puzzle, table []uint32) {
	s.puzzle, s.table = puzzle, dag.ItemsOf(table)
	for i := range headerWords {
		s.header[i] = binary.LittleEndian.Uint32(puzzle.Message[4*i:])
	}
}

func (s *scanner) Scan(first, count uint64, found []uint64) []uint64 {
	for count > 0 {
		nonces := lightNonces
		if s.table != nil {
			nonces = int(min(count, tableNonces))
		}
		s.begin(first, nonces)
		if s.table != nil {
			s.MixPages(s.mixes[:nonces], s.keys[:], s.table, accesses)
		} else {
			s.mixComputedPages()
		}
		found = s.finish(first, nonces, found)
		first, count = first+uint64(nonces), count-uint64(nonces)
	}
	return found
}

func (s *scanner) begin(first uint64, nonces int) {
	seeds := s.seeds[:nonces]
	for i := range seeds {
		nonce := first + uint64(i)
		seeds[i] = s.header
		seeds[i][headerWords], seeds[i][headerWords+1] = uint32(nonce), uint32(nonce>>32)
	}
	s.Keccak512(seeds, headerWords+2)
	for i := range seeds {
		s.mixes[i][0], s.mixes[i][1], s.keys[i] = seeds[i], seeds[i], seeds[i][0]
	}
}

func (s *scanner) mixComputedPages() {
	dataset := s.puzzle.Dataset
	var indices [len(s.items)]uint32
	for access := range uint32(accesses) {
		for i := range lightNonces {
			first := itemsPerPage * choosePage(dataset, s.keys[i], access, &s.mixes[i])
			indices[itemsPerPage*i], indices[itemsPerPage*i+1] = first, first+1
		}
		s.Compute(dataset, parents, indices[:], s.items[:])
		for i := range lightNonces {
			absorbPage(&s.mixes[i], (*page)(s.items[itemsPerPage*i:]))
		}
	}
}

func (s *scanner) finish(first uint64, nonces int, found []uint64) []uint64 {
	for base := 0; base < nonces; base += dag.SpongeWidth {
		var states dag.Sponges
		for i := range dag.SpongeWidth {
			digest := compress(&s.mixes[base+i])
			states.Write(i, 0, s.seeds[base+i][:])
			states.Write(i, itemWords/2, digest[:])
		}
		states.Pad((itemWords+mixHashWords)/2, dag.Rate256)
		s.Permute(&states)
		for i, lane := range states[0] {
			if top := bits.ReverseBytes32(uint32(lane)); top <= s.puzzle.Limit {
				found = append(found, first+uint64(base+i))
			}
		}
	}
	return found
}
