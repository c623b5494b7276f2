package dag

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
func (v ISA) Compute(cache []item, parents int, indices []uint32, items []item) {
	if v != Plain {
		v.vectorCompute(cache, parents, indices, items)
		return
	}
	for first := 0; first < len(items); first += plainItems {
		plainCompute(cache, parents, indices[first:], items[first:min(first+plainItems, len(items))])
	}
}

// Fill computes any number of items, from the index first on.
func (v ISA) Fill(cache []item, parents int, first uint32, items []item) {
	var indices [MaxItems]uint32
	for len(items) > 0 {
		batch := items[:min(len(items), MaxItems)]
		items = items[len(batch):]
		for i := range batch {
			indices[i] = first
			first++
		}
		v.Compute(cache, parents, indices[:], batch)
	}
}
