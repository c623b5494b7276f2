// Package backends says what a device must do to mine: search a batch of
// nonces. Each kind of device is one folder below this one, and knows no
// algorithm by name.
package backends

import (
	"context"
	"log/slog"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// A Backend is a kind of device.
type Backend struct {
	Name string
	// Devices lists this machine's devices, cards in PCI order. It returns at
	// least one, or an error that says what to install.
	Devices func() ([]Device, error)
	// NoCards, if set, is a quick way to tell that Devices would list no GPU,
	// for a backend whose runtime takes much memory to load.
	NoCards func() bool
}

// Info describes a device.
type Info struct {
	Backend string
	ID      string // unique in the process, such as "cuda0" or "cpu"
	Model   string
	GPU     bool
	PCI     string // such as "0000:0a:00.0"; empty if it has none
	Memory  uint64 // in bytes; 0 if unknown

	Driver     string // its version, as the backend words it; empty if unknown
	Integrated bool   // a GPU that shares the processor's memory
}

// A Device is a card or a processor.
type Device interface {
	Info() Info
	// Kernels names all of an algorithm's that the device can run, with the
	// likely fastest first.
	Kernels(spec *kernels.Spec) []string
	// Open readies the device for an algorithm, which can take seconds.
	Open(spec *kernels.Spec, options Options) (Engine, error)
}

// Options tune an engine. The zero value leaves every choice to the device.
type Options struct {
	Kernel     string  // one of those the device names; by default the first that loads
	Threads    int     // on a CPU
	Intensity  float64 // a GPU launch has 2^Intensity nonces
	CPUDataset CPUDataset
	Log        *slog.Logger // for what a device does in the background; may be nil
}

// CPUDataset says how a CPU mines a memory-hard algorithm.
type CPUDataset int

// The ways for a CPU to get at a dataset.
const (
	DatasetAuto  CPUDataset = iota // from the cache, until the table is built, if memory allows
	DatasetLight                   // from the cache only
	DatasetFull                    // from the table only, waiting for it
)

// An Engine is a device that is ready for one algorithm. After an error other
// than a context's or [ErrUnfit], it is good only for closing.
type Engine interface {
	// Kernel names the kernel in use.
	Kernel() string
	// Lanes returns the searches that keep the device busy when all run at
	// once, each on a goroutine of its own.
	Lanes() []Lane

	// Load makes a dataset the one that the lanes search. It is quick for one
	// that was prepared, and for the one that it last replaced, which is kept for
	// five minutes if memory allows. No lane may be searching.
	// It calls progress now and then with the part done, from 0 to 1.
	Load(ctx context.Context, dataset *kernels.Dataset, progress func(done float64)) error
	// Prepare builds a dataset beside one that is loaded, while the lanes search,
	// or does nothing if both do not fit. It must return before a Load.
	Prepare(ctx context.Context, dataset *kernels.Dataset) error

	// Close frees the device and all its memory. Every other call must have returned.
	Close() error
}

// A Lane searches one batch at a time.
type Lane interface {
	// Appetite is how many nonces the next search should have.
	Appetite() uint64
	// Search appends to found every nonce of the first searched in the range
	// that meets the puzzle's limit, each once. It may leave the rest of the
	// range, with no error, to hand over a find at once, and does so soon after
	// ctx ends.
	Search(ctx context.Context, puzzle kernels.Puzzle, nonces work.Range, found []uint64) (_ []uint64, searched uint64, _ error)
}

// A BulkHasher is an [Engine] that can run its algorithm's [kernels.BulkKernel].
type BulkHasher interface {
	// HashBulk hashes count messages, and returns their digests. It fails
	// with [errors.ErrUnsupported] if the algorithm has no bulk kernel.
	HashBulk(messages []uint32, count int) (digests []uint32, err error)
}
