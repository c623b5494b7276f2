package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"sort"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/kernels"
)

const (
	// A table is cut into parts at multiples of this many items, so that no
	// kernel's read falls across two buffers.
	partAlignment = 16
	// driverBytes is about what the driver and a context take of an idle card.
	driverBytes = 256 << 20

	// A table that lacks its end must let a search hash leastCoverage of the nonces.
	leastCoverage = 0.01
	// marginBytes stay free beside a table that takes what memory there is.
	marginBytes = 32 << 20
	// Each time that the driver refuses such a table, it gives up one of shrinkSteps
	// equal parts of the dataset.
	shrinkSteps = 128
)

// CheckFit implements [backends.Device].
func (c *Card) CheckFit(spec *kernels.Spec, layout kernels.Layout) error {
	card, err := c.described()
	if err != nil || leastItems(spec, layout) <= card.itemsIn(layout, less(card.About.Memory, driverBytes)) {
		return err
	}
	return backends.Fault(nil, fmt.Errorf("%w: %s", backends.ErrUnfit, card.sizes(spec, layout)),
		"Mine an algorithm or a coin with a smaller dataset on this card.")
}

// leastItems returns how many of a dataset's items a table must hold to be worth searching.
func leastItems(spec *kernels.Spec, layout kernels.Layout) uint32 {
	coverage := spec.Datasets.Coverage
	if coverage == nil {
		return layout.Items
	}
	return uint32(sort.Search(int(layout.Items), func(held int) bool { return coverage(uint32(held), layout.Items) >= leastCoverage }))
}

// itemsIn returns how many of a dataset's items can be built in so many bytes of the card.
func (c *Card) itemsIn(layout kernels.Layout, bytes uint64) uint32 {
	return uint32(min(min(less(bytes, layout.CacheBytes), c.capacity(layout))/layout.ItemBytes(), uint64(layout.Items)))
}

// less subtracts, and stops at zero.
func less(bytes, taken uint64) uint64 { return bytes - min(bytes, taken) }

// allocate gives the table its buffers. It looks at free memory first, because
// Windows does not refuse: it spills into the host's memory, from which the card
// mines at a small fraction of its rate.
func (t *table) allocate(reserve uint64) error {
	free, err := t.driver.FreeMemory()
	if err != nil {
		return err
	}
	// Not every driver tells what is free, but the context's own tables are known. The
	// known answer's is so small that it does not make this table a second one.
	otherTables := uint64(t.tableBytes.Load())
	if t.spec.Datasets.Coverage != nil && reserve == 0 && otherTables < marginBytes {
		return t.allocateMost(t.card.mostRoom(free))
	}
	if room := min(free, less(t.card.About.Memory, otherTables)); t.card.itemsIn(t.layout, less(room, reserve)) < t.layout.Items {
		return backends.ErrNoRoom
	}
	return t.hold(t.layout.Items)
}

// mostRoom returns how many bytes a card's one table may take. Each thousandth of a table
// that is left out costs 3% of the nonces, so the driver's part is guessed only if it must be.
func (c *Card) mostRoom(free uint64) uint64 {
	if free > c.About.Memory {
		return less(c.About.Memory, driverBytes)
	}
	return less(free, marginBytes)
}

// allocateMost gives the table as many items as fit in room and the driver grants.
func (t *table) allocateMost(room uint64) error {
	least, step := uint64(leastItems(t.spec, t.layout)), uint64(t.layout.Items)/shrinkSteps+1
	for items := uint64(t.card.itemsIn(t.layout, room)); items >= max(least, 1); items = less(items, step) {
		err := t.hold(uint32(items))
		if err == nil {
			err = t.commit()
		}
		if !errors.Is(err, backends.ErrNoRoom) {
			return err
		}
		if err := t.release(); err != nil {
			return err
		}
	}
	return backends.ErrNoRoom
}

// hold allocates the buffers for so many items.
func (t *table) hold(items uint32) error {
	t.held, t.partItems = items, uint32(min(t.card.maxPartItems(t.layout), uint64(items)))
	t.tableBytes.Add(int64(t.heldBytes()))
	for i, rest := 0, items; rest > 0; i++ {
		count := min(t.partItems, rest)
		part, err := t.driver.Allocate(t.layout.ItemBytes() * uint64(count))
		if err != nil {
			return err
		}
		t.parts[i], rest = part, rest-count
	}
	return nil
}

// commit fails unless the card really has room for the table's buffers and the margin.
// It writes to each, since OpenCL may refuse a buffer only at its first use.
func (t *table) commit() (err error) {
	margin, err := t.driver.Allocate(marginBytes)
	if err != nil {
		return err
	}
	for _, buffer := range append(t.parts[:], margin) {
		if buffer != 0 && err == nil {
			err = t.driver.Write(buffer, 0, []uint32{0})
		}
	}
	return cmp.Or(t.free(margin), err)
}

// release undoes hold.
func (t *table) release() error {
	err := t.free(t.parts[:]...)
	t.tableBytes.Add(-int64(t.heldBytes()))
	t.held, t.parts = 0, [MaxInputs]Buffer{}
	return err
}

func (t *table) heldBytes() uint64 { return uint64(t.held) * t.layout.ItemBytes() }

func (c *Card) maxPartItems(layout kernels.Layout) uint64 {
	return c.Traits.MaxBuffer / layout.ItemBytes() / partAlignment * partAlignment
}

// capacity is the card's memory, or as much of it as a kernel's inputs can reach.
func (c *Card) capacity(layout kernels.Layout) uint64 {
	return min(c.About.Memory, MaxInputs*c.maxPartItems(layout)*layout.ItemBytes())
}

// footprint is the memory that building a table takes.
func footprint(layout kernels.Layout) uint64 { return layout.Bytes() + layout.CacheBytes }

func (c *Card) sizes(spec *kernels.Spec, layout kernels.Layout) string {
	const gibibyte = 1 << 30
	text := fmt.Sprintf("%s has %.2f GiB of memory, and the dataset needs %.2f GiB of it free",
		c.About.Model, float64(c.capacity(layout))/gibibyte, float64(footprint(layout))/gibibyte)
	if spec.Datasets.Coverage == nil {
		return text
	}
	layout.Items = leastItems(spec, layout)
	return fmt.Sprintf("%s (%.2f GiB to hash just %g%% of the nonces)", text, float64(footprint(layout))/gibibyte, 100*leastCoverage)
}
