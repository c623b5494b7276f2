package gpu

import (
	"fmt"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/kernels"
)

const (
	// A table is cut into parts at multiples of this many items, so that no
	// kernel's read falls across two buffers.
	partAlignment = 16
	// driverBytes is about what the driver and a context take of an idle card.
	driverBytes = 256 << 20
)

// CheckFit implements [backends.Device].
func (c *Card) CheckFit(_ *kernels.Spec, layout kernels.Layout) error {
	card, err := c.described()
	if err != nil || layout.Bytes() <= card.capacity(layout) && footprint(layout)+driverBytes <= card.About.Memory {
		return err
	}
	return backends.Fault(nil, fmt.Errorf("%w: %s", backends.ErrUnfit, card.sizes(layout)),
		"Mine an algorithm or a coin with a smaller dataset on this card.")
}

// allocate gives the table its buffers. It looks at free memory first, because
// Windows does not refuse: it spills into the host's memory, from which the card
// mines at a small fraction of its rate.
func (t *table) allocate(reserve uint64) error {
	free, err := t.driver.FreeMemory()
	if err != nil {
		return err
	}
	// Not every driver tells what is free, but the context's own tables are known.
	otherTables := uint64(t.tableBytes.Load()) - t.layout.Bytes()
	if need := footprint(t.layout) + reserve; need > free || need+otherTables > t.card.About.Memory {
		return backends.ErrNoRoom
	}
	t.partItems = uint32(min(t.card.maxPartItems(t.layout), uint64(t.layout.Items)))
	for i, rest := 0, t.layout.Items; rest > 0; i++ {
		count := min(t.partItems, rest)
		part, err := t.driver.Allocate(t.layout.ItemBytes() * uint64(count))
		if err != nil {
			return err
		}
		t.parts[i], rest = part, rest-count
	}
	return nil
}

func (c *Card) maxPartItems(layout kernels.Layout) uint64 {
	return c.Traits.MaxBuffer / layout.ItemBytes() / partAlignment * partAlignment
}

// capacity is the card's memory, or as much of it as a kernel's inputs can reach.
func (c *Card) capacity(layout kernels.Layout) uint64 {
	return min(c.About.Memory, MaxInputs*c.maxPartItems(layout)*layout.ItemBytes())
}

// footprint is the memory that building a table takes.
func footprint(layout kernels.Layout) uint64 { return layout.Bytes() + layout.CacheBytes }

func (c *Card) sizes(layout kernels.Layout) string {
	const gibibyte = 1 << 30
	return fmt.Sprintf("%s has %.2f GiB of memory, and the dataset needs %.2f GiB of it free",
		c.About.Model, float64(c.capacity(layout))/gibibyte, float64(footprint(layout))/gibibyte)
}
