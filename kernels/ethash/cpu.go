package ethash

import (
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/dag"
)

// plainNonces is how many the plain kernel has in flight, at most.
const plainNonces = 16

// plainKernel searches with the definition's own steps.
var plainKernel = kernels.CPUKernel{
	Name:      "go",
	Supported: true,
	Group:     plainNonces / 2, // without a table, some milliseconds' work
	New:       func() kernels.Scanner { return new(plainScanner) },
	Fill:      dag.Plain.Filler(parents),
}

type plainScanner struct {
	puzzle kernels.Puzzle
	table  []item
}

func (s *plainScanner) Load(puzzle kernels.Puzzle, table []uint32) {
	s.puzzle, s.table = puzzle, dag.ItemsOf(table)
}

func (s *plainScanner) Scan(first, count uint64, found []uint64) []uint64 {
	for done := uint64(0); done < count; done += plainNonces {
		found = s.scanTogether(first+done, min(count-done, plainNonces), found)
	}
	return found
}

// scanTogether is define for a few nonces, whose waits for memory overlap.
func (s *plainScanner) scanTogether(first, count uint64, found []uint64) []uint64 {
	var seeds [plainNonces]item
	var mixes [plainNonces]page
	for i := range count {
		seeds[i] = hashNonce(s.puzzle.Message, first+i)
		mixes[i] = page{seeds[i], seeds[i]}
	}
	var indices [itemsPerPage * plainNonces]uint32
	var items [itemsPerPage * plainNonces]item
	for access := range uint32(accesses) {
		for i := range count {
			index := itemsPerPage * choosePage(s.puzzle.Dataset, seeds[i][0], access, &mixes[i])
			indices[itemsPerPage*i], indices[itemsPerPage*i+1] = index, index+1
		}
		dag.Plain.Fetch(s.puzzle.Dataset, parents, s.table, indices[:], items[:itemsPerPage*count])
		for i := range count {
			absorbPage(&mixes[i], (*page)(items[itemsPerPage*i:]))
		}
	}
	for i := range count {
		if hash, _ := finalHash(&seeds[i], &mixes[i]); hash.Top() <= s.puzzle.Limit {
			found = append(found, first+i)
		}
	}
	return found
}
