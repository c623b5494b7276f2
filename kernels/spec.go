// Package kernels says what an algorithm must supply to be mined. Each
// algorithm is one folder below this one, and exports a [Spec].
//
// An algorithm has one definition, in plain Go, and any number of kernels.
// Every kernel answers the same question: which nonces in this range give a
// hash whose top 32 bits are at or under this limit? The host then puts each
// of those through the definition, and compares all the bits.
package kernels

import (
	"context"

	"github.com/lodeminer/lode/work"
)

// A Spec is everything that is particular to one algorithm.
type Spec struct {
	Name    string   // in lower case, like the aliases
	Aliases []string // other miners' names for it, and its coins'
	Rules   work.Rules

	// Define is the plain Go definition: the hash of a template's message
	// with a nonce in it, and any proof that goes with a share.
	Define func(message []byte, dataset *Dataset, nonce uint64) (hash work.Hash, proof []byte)
	// NonceBits is 32 or 64.
	NonceBits int
	// Known returns an answer from outside lode, for a device to find again.
	Known func() KnownAnswer

	// Datasets is nil unless the algorithm is memory-hard.
	Datasets *Datasets

	// The kernels, fastest first. The last CPU kernel runs anywhere.
	CPU []CPUKernel
	GPU []GPUKernel
	// Bulk is nil unless the algorithm can hash arbitrary messages on a GPU.
	Bulk *BulkKernel
}

// A Puzzle is what a kernel is asked about a range of nonces.
type Puzzle struct {
	Message []byte   // a template's, never changed
	Dataset *Dataset // nil unless the algorithm is memory-hard
	Limit   uint32   // the top 32 bits of the target
}

// A KnownAnswer is a nonce and the hash that it gives.
type KnownAnswer struct {
	Message []byte
	Dataset *Dataset // small enough to build at once
	Nonce   uint64
	Hash    work.Hash
}

// Datasets makes the tables that a memory-hard algorithm reads.
type Datasets struct {
	// Load builds the cache of an epoch that the rules gave, which can take seconds.
	Load func(ctx context.Context, epoch work.Epoch) (*Dataset, error)
	// Item is the plain Go definition of one item.
	Item func(dataset *Dataset, index uint32) Item
	// Bytes, if set, gives the size of an epoch's whole table, so that a card
	// which is too small is told before the cache is built.
	Bytes func(epoch int) uint64
}

// An Item is 64 bytes of a dataset or of its cache.
type Item [16]uint32

// A Dataset is the host's handle on one epoch's table: the small cache from
// which any item can be computed. The table itself is built by each device
// that wants it. A Dataset never changes, and devices know it by its address.
type Dataset struct {
	Epoch work.Epoch
	Cache []Item
	Items uint32 // in the whole table
	// Head is the table's first items, for an algorithm whose every hash reads them.
	Head []Item
}

// Bytes returns the size of the whole table.
func (d *Dataset) Bytes() uint64 { return 64 * uint64(d.Items) }
