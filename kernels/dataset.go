package kernels

import (
	"context"

	"github.com/lodeminer/lode/work"
)

// Datasets describes what a memory-hard algorithm reads. Which epoch a job has,
// and which epoch follows it, is in the algorithm's rules.
type Datasets struct {
	// Layout returns the sizes of an epoch's dataset, without building anything.
	Layout func(work.Epoch) Layout
	// Load builds an epoch's cache, which can take seconds.
	Load func(context.Context, work.Epoch) (*Dataset, error)
	// Item is the plain Go definition: it computes the item with an index into words.
	Item func(dataset *Dataset, index uint32, words []uint32)
	// Builders are GPU kernels with the entry points "fill" and "verify". They may
	// be the kernels that search. A card uses the first that loads.
	Builders []GPUKernel
	// Coverage returns the part of all nonces whose hashes read only the first held of a
	// dataset's items. It is nil unless the GPU kernels can search a table that lacks
	// its end. They then pass over the other nonces, which costs them little.
	Coverage func(held, items uint32) float64
}

// A Dataset is the host's part of an epoch: what it takes to compute any item. A
// device that wants all the items at hand builds them into a table. A Dataset
// never changes.
type Dataset struct {
	Epoch     work.Epoch
	Items     uint32
	ItemWords uint32

	// Cache is what items are computed from. It is empty if they depend only on the epoch.
	Cache []uint32
	// Head is the first items, for an algorithm whose every hash reads them.
	Head []uint32
}

// Layout returns the dataset's sizes.
func (d *Dataset) Layout() Layout {
	return Layout{Items: d.Items, ItemWords: d.ItemWords, CacheBytes: 4 * uint64(len(d.Cache))}
}

// A Layout is the sizes of a dataset.
type Layout struct {
	Items      uint32
	ItemWords  uint32 // An item is this many 32-bit words.
	CacheBytes uint64
}

// ItemBytes returns the size of one item.
func (l Layout) ItemBytes() uint64 { return 4 * uint64(l.ItemWords) }

// Bytes returns the size of a table of all the items.
func (l Layout) Bytes() uint64 { return uint64(l.Items) * l.ItemBytes() }
