package autolykos2

import "github.com/lodeminer/lode/kernels"

// plainKernel searches with the definition's own steps. A hash's 32 reads do not depend
// on each other, so their waits for memory overlap with one nonce at a time.
var plainKernel = kernels.CPUKernel{
	Name:      "go",
	Supported: true,
	Group:     1,
	New:       func() kernels.Scanner { return new(scanner) },
	Fill:      fill,
}

func fill(dataset *kernels.Dataset, first uint32, words []uint32) {
	for i := range len(words) / itemWords {
		computeItem(dataset, first+uint32(i), words[itemWords*i:])
	}
}

type scanner struct {
	puzzle kernels.Puzzle
	table  table
}

func (s *scanner) Load(puzzle kernels.Puzzle, stored []uint32) {
	if stored == nil {
		stored = puzzle.Dataset.Head
	}
	s.puzzle, s.table = puzzle, table{puzzle.Dataset, stored}
}

func (s *scanner) Scan(first, count uint64, found []uint64) []uint64 {
	for i := range count {
		if s.table.hash(s.puzzle.Message, first+i).Top() <= s.puzzle.Limit {
			found = append(found, first+i)
		}
	}
	return found
}
