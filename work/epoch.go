package work

// An Epoch names one dataset of a memory-hard algorithm. Equal epochs have equal datasets.
type Epoch struct {
	Number int
	Seed   Seed // zero if the algorithm has no seeds
}

// A Seed is the hash from which an epoch's dataset grows.
type Seed [32]byte

// Epochs says which dataset each block of a chain uses. An algorithm whose dataset
// is fixed has only epoch 0. One whose dataset is new at every block numbers its
// epochs by height.
//
// The arguments may come from a pool, so every method is quick, builds nothing, and
// refuses what is out of range.
type Epochs interface {
	// At returns the epoch of the block at a height.
	At(height uint64) (Epoch, error)
	// OfSeed returns the epoch that has a seed.
	OfSeed(Seed) (Epoch, error)
	// Next returns the epoch that follows, so that its dataset can be built early.
	// It reports false if no other epoch follows: the dataset is fixed, or the
	// chain is pinned to the epoch, or the epoch is the last.
	Next(Epoch) (Epoch, bool)
	// Start returns the height at which the epoch with a number is due to begin.
	// At gives that epoch there, unless the chain has been pinned to another.
	Start(number int) (height uint64, _ error)
}
