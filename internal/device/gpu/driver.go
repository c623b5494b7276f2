// Package gpu is all that mining on a card involves, apart from the vendor's
// API: choosing a kernel, keeping launches in flight, and building datasets.
// The CUDA and OpenCL backends each supply a [Driver].
package gpu

import (
	"errors"
	"time"
)

// A Driver is a card with one kernel's program loaded. It is safe for
// concurrent use.
type Driver interface {
	// Allocate fails with [ErrOutOfMemory] if the card has no room.
	Allocate(bytes uint64) (Buffer, error)
	Free(buffer Buffer) error
	// Write and Read do not wait for launches. Offsets are in bytes.
	Write(buffer Buffer, offset uint64, words []uint32) error
	Read(buffer Buffer, offset uint64, words []uint32) error
	// Run queues a launch behind the others, and sleeps until it has ended.
	Run(launch Launch) error
	// Close frees the program. All buffers have been freed.
	Close() error
}

// ErrOutOfMemory is a card's refusal to allocate.
var ErrOutOfMemory = errors.New("out of memory")

// A Buffer is memory on a card. Zero is none.
type Buffer uintptr

// MaxInputs is how many buffers a dataset may be split over. OpenCL promises
// that one can hold a quarter of the card's memory.
const MaxInputs = 4

// A Launch is one run of an entry point. All have the same parameters.
type Launch struct {
	Entry  string
	Blocks int
	Job    []uint32 // for constant memory
	Output Buffer
	Inputs [MaxInputs]Buffer
}

// Traits are what the engine must know of a card.
type Traits struct {
	Units       int // multiprocessors
	MaxThreads  int // in a block
	SharedBytes int // for a block
	MaxBuffer   uint64

	Capability  int // NVIDIA's, such as 90; 0 for other makers
	FastDoubles bool

	// Interruptible is whether a running kernel sees what Write writes.
	Interruptible bool
	// LaunchTime is how long a launch should take.
	LaunchTime time.Duration
}
