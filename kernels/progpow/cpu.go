package progpow

import (
	"math/bits"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/dag"
)

// groupNonces are hashed together, so that their waits for memory overlap.
// Without a table they are some milliseconds' work.
const groupNonces = 8

// cpuKernels all run the definition's own steps. They differ in how they compute
// items, which without a table is most of the work.
func (v *variant) cpuKernels() []kernels.CPUKernel {
	return dag.CPUKernels(v.parents, groupNonces, func(isa dag.ISA) kernels.Scanner {
		return &scanner{variant: v, isa: isa, program: make([]step, 0, maxSteps)}
	})
}

type scanner struct {
	*variant
	isa dag.ISA

	puzzle      kernels.Puzzle
	head, table []item
	program     []step

	states [groupNonces]state
	items  [groupNonces * entryItems]item
}

func (s *scanner) Load(puzzle kernels.Puzzle, table []uint32) {
	s.puzzle, s.head, s.table = puzzle, dag.ItemsOf(puzzle.Dataset.Head), dag.ItemsOf(table)
	s.program = s.appendProgram(s.program[:0], s.period(puzzle.Message))
}

func (s *scanner) Scan(first, count uint64, found []uint64) []uint64 {
	for done := uint64(0); done < count; done += groupNonces {
		found = s.scanGroup(first+done, found)
	}
	return found
}

func (s *scanner) scanGroup(first uint64, found []uint64) []uint64 {
	for i := range s.states {
		s.states[i].begin(s.variant, s.puzzle.Message, first+uint64(i))
	}
	for round := range rounds {
		s.fetch(round)
		for i := range s.states {
			s.states[i].run(s.program, s.head, (*entry)(s.items[entryItems*i:]), round)
		}
	}
	for i := range s.states {
		if final, _ := s.states[i].conclude(s.variant); bits.ReverseBytes32(final[0]) <= s.puzzle.Limit {
			found = append(found, first+uint64(i))
		}
	}
	return found
}

// fetch puts each state's entry for a round in items.
func (s *scanner) fetch(round int) {
	var indices [len(s.items)]uint32
	for i := range s.states {
		first := s.states[i].firstItem(s.puzzle.Dataset, round)
		for j := range entryItems {
			indices[entryItems*i+j] = first + uint32(j)
		}
	}
	s.isa.Fetch(s.puzzle.Dataset, s.parents, s.table, indices[:], s.items[:])
}
