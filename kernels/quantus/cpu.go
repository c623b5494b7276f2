package quantus

import (
	"github.com/lodeminer/lode/kernels"
)

// plainKernel searches with the definition's own steps.
var plainKernel = kernels.CPUKernel{Name: "go", Supported: true, Group: 1, New: func() kernels.Scanner { return new(scanner) }}

type scanner struct {
	midstate state
	tail     block
	limit    uint32
}

func (s *scanner) Load(puzzle kernels.Puzzle, _ []uint32) {
	*s = scanner{midstate(puzzle.Message), blockAt(puzzle.Message, tailAt), puzzle.Limit}
}

func (s *scanner) Scan(first, count uint64, found []uint64) []uint64 {
	for done := range count {
		if s.midstate.finish(s.tail.along(first+done)).squeeze().Top() <= s.limit {
			found = append(found, first+done)
		}
	}
	return found
}
