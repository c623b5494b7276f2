package octopus

import (
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/dag"
)

const (
	// walkers are the nonces that walk together, so that their waits for memory
	// overlap. Without a table they are some milliseconds' work.
	walkers = 8
	// pieceTerms is how many terms of a polynomial are summed for each remainder taken.
	pieceTerms = 32
)

// cpuKernels differ only in how they compute items, which without a table is most of the work.
func cpuKernels() []kernels.CPUKernel {
	return dag.CPUKernels(parents, walkers, func(isa dag.ISA) kernels.Scanner { return &scanner{isa: isa} })
}

type scanner struct {
	isa    dag.ISA
	puzzle kernels.Puzzle
	table  []item
	key    key
	powers [sharers][accesses]powers // of each nonce's points

	polynomial polynomial
	walks      [walkers]walk
	items      [walkers * itemsPerPage]item
}

// The powers of a point run from 0 to pieceTerms.
type powers [pieceTerms + 1]uint32

func (s *scanner) Load(puzzle kernels.Puzzle, table []uint32) {
	s.puzzle, s.table, s.key = puzzle, dag.ItemsOf(table), keyOf(puzzle.Message)
	curve := s.key.curve()
	for sharer := range s.powers {
		for i, x := range curve.points(uint64(sharer)) {
			s.powers[sharer][i].fill(x)
		}
	}
}

func (p *powers) fill(x uint32) {
	next := uint32(1)
	for i := range p {
		p[i], next = next, multiply(next, x)
	}
}

// at is Horner's rule, for a piece of the polynomial at a time.
func (d *polynomial) at(x *powers) uint32 {
	var sum uint64
	for first := terms - pieceTerms; first >= 0; first -= pieceTerms {
		piece := (*[pieceTerms]uint32)(d[first:])
		term := func(i int) uint64 { return uint64(piece[i]) * uint64(x[i]) }
		sum = sum % prime * uint64(x[pieceTerms])
		for i := 0; i < pieceTerms-3; i += 4 {
			sum += term(i) + term(i+1) + term(i+2) + term(i+3)
		}
	}
	return uint32(sum % prime)
}

func (s *scanner) Scan(first, count uint64, found []uint64) []uint64 {
	for done := uint64(0); done < count; done += walkers {
		if done == 0 || (first+done)%sharers == 0 {
			s.polynomial.generate(s.key, first+done)
		}
		found = s.scanTogether(first+done, found)
	}
	return found
}

func (s *scanner) scanTogether(first uint64, found []uint64) []uint64 {
	for i := range s.walks {
		w, points := &s.walks[i], &s.powers[first%sharers+uint64(i)]
		for j := range w.y {
			w.y[j] = s.polynomial.at(&points[j])
		}
		w.begin(s.puzzle.Message)
	}
	for access := range uint32(accesses) {
		s.fetch(access)
		for i := range s.walks {
			s.walks[i].absorb((*page)(s.items[itemsPerPage*i:]))
		}
	}
	for i := range s.walks {
		if s.walks[i].finalHash().Top() <= s.puzzle.Limit {
			found = append(found, first+uint64(i))
		}
	}
	return found
}

// fetch puts each walk's page for an access in items.
func (s *scanner) fetch(access uint32) {
	var indices [len(s.items)]uint32
	for i := range s.walks {
		first := s.walks[i].firstItem(s.puzzle.Dataset, access)
		for j := range itemsPerPage {
			indices[itemsPerPage*i+j] = first + uint32(j)
		}
	}
	s.isa.Fetch(s.puzzle.Dataset, parents, s.table, indices[:], s.items[:])
}
