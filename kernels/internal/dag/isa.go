package dag

import "github.com/lodeminer/lode/kernels"

// An ISA is a set of instructions to compute items with. Its methods branch to
// the assembly, since a call through a function value would move their buffers
// to the heap.
type ISA string

// Plain is Go alone, which runs anywhere.
const Plain ISA = "go"

// MaxItems is the most that Compute takes.
const MaxItems = 128

// Compute computes the dataset's items with these indices. Their waits for memory
// overlap, so the more the better.
func (v ISA) Compute(dataset *kernels.Dataset, parents int, indices []uint32, items []Item) {
	cache := ItemsOf(dataset.Cache)
	if v != Plain {
		v.vectorCompute(cache, parents, indices, items)
		return
	}
	for first := 0; first < len(items); first += plainItems {
		plainCompute(cache, parents, indices[first:], items[first:min(first+plainItems, len(items))])
	}
}

// Fill computes any number of items, from the index first on.
func (v ISA) Fill(dataset *kernels.Dataset, parents int, first uint32, items []Item) {
	var indices [MaxItems]uint32
	for len(items) > 0 {
		batch := items[:min(len(items), MaxItems)]
		items = items[len(batch):]
		for i := range batch {
			indices[i] = first
			first++
		}
		v.Compute(dataset, parents, indices[:], batch)
	}
}

// Filler returns a CPU kernel's Fill, for items with the given number of parents.
func (v ISA) Filler(parents int) func(dataset *kernels.Dataset, first uint32, words []uint32) {
	return func(dataset *kernels.Dataset, first uint32, words []uint32) {
		v.Fill(dataset, parents, first, ItemsOf(words))
	}
}
