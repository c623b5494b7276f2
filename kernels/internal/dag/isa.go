package dag

import (
	"slices"

	"github.com/lodeminer/lode/kernels"
)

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

// Fetch copies the items with these indices from a table, or computes them if the table is nil.
func (v ISA) Fetch(dataset *kernels.Dataset, parents int, table []Item, indices []uint32, items []Item) {
	if table == nil {
		v.Compute(dataset, parents, indices, items)
		return
	}
	for i := range items {
		items[i] = table[indices[i]]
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

// CPUKernels returns a kernel for each ISA, widest first, whose scanners take group nonces at a time.
func CPUKernels(parents int, group uint64, newScanner func(ISA) kernels.Scanner) (list []kernels.CPUKernel) {
	for _, isa := range append(slices.Clone(VectorISAs), Plain) {
		list = append(list, kernels.CPUKernel{
			Name:      string(isa),
			Supported: isa.Supported(),
			Group:     group,
			New:       func() kernels.Scanner { return newScanner(isa) },
			Fill:      isa.Filler(parents),
		})
	}
	return list
}
