package dag

import (
	"math"

	"golang.org/x/sys/cpu"
)

const (
	avx512 ISA = "avx512"
	avx2   ISA = "avx2"
)

// VectorISAs are the instruction sets besides Plain, widest first.
var VectorISAs = []ISA{avx512, avx2}

// Supported reports whether this processor has the instructions.
func (v ISA) Supported() bool {
	return v == Plain || cpu.X86.HasAVX2 && cpu.X86.HasBMI2 && (v == avx2 || cpu.X86.HasAVX512F)
}

func fastestNextRow() rowHasher {
	if cpu.X86.HasBMI1 && cpu.X86.HasBMI2 {
		return nextRowBMI
	}
	return plainNextRow
}

// Permute applies Keccak-f to each state.
func (v ISA) Permute(s *Sponges) {
	if v == avx512 {
		permuteAVX512(&s[0][0])
	} else {
		permuteAVX2(&s[0][0])
		permuteAVX2(&s[0][SpongeWidth/2])
	}
}

func (v ISA) vectorCompute(cache []Item, parents int, indices []uint32, items []Item) {
	for i := range items {
		startItem(&items[i], cache, indices[i])
	}
	v.Keccak512(items, itemWords)
	v.mixParents(items, indices, cache, parents)
	v.Keccak512(items, itemWords)
}

// mixParents takes the items with these indices through their parents.
func (v ISA) mixParents(mixes []Item, indices []uint32, cache []Item, parents int) {
	rows := uint64(len(cache))
	if v == avx512 {
		mixParentsAVX512(&mixes[0][0], &indices[0], len(mixes), parents, &cache[0][0], rows, reciprocal(rows))
	} else {
		mixParentsAVX2(&mixes[0][0], &indices[0], len(mixes), parents, &cache[0][0], rows, reciprocal(rows))
	}
}

// MixPages takes the Ethash mixes with these keys through their pages of the
// table, which is the same walk as an item's through its parents.
func (v ISA) MixPages(mixes [][ItemsPerPage]Item, keys []uint32, table []Item, accesses int) {
	pages := uint64(len(table) / ItemsPerPage)
	if v == avx512 {
		mixPagesAVX512(&mixes[0][0][0], &keys[0], len(mixes), accesses, &table[0][0], pages, reciprocal(pages))
	} else {
		mixPagesAVX2(&mixes[0][0][0], &keys[0], len(mixes), accesses, &table[0][0], pages, reciprocal(pages))
	}
}

// reciprocal returns 1/n as a 64-bit fraction, rounded up. That is precise
// enough to give the remainder of any 32-bit number by two multiplications.
func reciprocal(n uint64) uint64 { return math.MaxUint64/n + 1 }
