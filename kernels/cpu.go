package kernels

// A CPUKernel is one way to search on a processor.
type CPUKernel struct {
	Name      string // the instructions that the kernel needs, such as "avx512"; "go" for none
	Supported bool   // whether this processor has them

	// Group is how many nonces the kernel takes at a time: a power of two.
	Group uint64
	// New returns a scanner for one thread.
	New func() Scanner

	// Fill computes as many items of a dataset as words holds, from the index first
	// on. It is nil unless the algorithm is memory-hard.
	Fill func(dataset *Dataset, first uint32, words []uint32)
}

// A Scanner searches one puzzle at a time. Neither method allocates, except to
// grow found.
type Scanner interface {
	// Load does all the work that does not depend on the nonce. For a
	// memory-hard algorithm, table is all the items, or nil to compute each
	// from the cache.
	Load(puzzle Puzzle, table []uint32)
	// Scan appends to found the nonces, of count from first on, that meet the
	// puzzle's limit. Both numbers are multiples of the kernel's Group.
	Scan(first, count uint64, found []uint64) []uint64
}
