package gpu

import (
	"fmt"
	"unsafe"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/device/spare"
	"github.com/lodeminer/lode/kernels"
)

const (
	itemBytes = uint64(unsafe.Sizeof(kernels.Item{}))
	// A split dataset is cut at multiples of this many items, so that no
	// kernel's read falls across two buffers.
	partAlignment = 16
	// headroom is memory that a second dataset must leave to other programs.
	headroom = 512 << 20
	// driverBytes is about what the driver and a context take of an idle card.
	driverBytes = 256 << 20
)

// allocate gives an empty table its buffers. It looks at free memory first,
// because Windows does not refuse: it spills into the host's memory, from which
// the card mines at a small fraction of its rate.
func (e *engine) allocate(t *table, dataset *kernels.Dataset) error {
	need := footprint(dataset)
	if isSecond := e.loaded.dataset != nil || e.spare.Bytes() > 0; isSecond && !spare.IsTiny(dataset) {
		need += headroom
	}
	free, err := e.freeMemory()
	if err != nil {
		return err
	}
	if need > free || uint64(dataset.Items) > MaxInputs*e.maxPartItems() {
		return ErrOutOfMemory
	}
	t.dataset, t.partItems = dataset, uint32(min(e.maxPartItems(), uint64(dataset.Items)))
	for i, rest := 0, dataset.Items; rest > 0; i++ {
		count := min(t.partItems, rest)
		if t.parts[i], err = e.driver.Allocate(itemBytes * uint64(count)); err != nil {
			return err
		}
		rest -= count
	}
	return nil
}

func (e *engine) maxPartItems() uint64 {
	return e.card.Traits.MaxBuffer / itemBytes / partAlignment * partAlignment
}

// freeMemory is the driver's figure, or else the card's total less the engine's
// own datasets.
func (e *engine) freeMemory() (uint64, error) {
	held := e.spare.Bytes()
	if e.loaded.dataset != nil {
		held += e.loaded.dataset.Bytes()
	}
	free, err := e.driver.FreeMemory()
	return min(free, e.card.About.Memory-min(held, e.card.About.Memory)), err
}

// CheckSize refuses an epoch whose dataset alone is more than the card could
// ever hold. It does not call the driver.
func (e *engine) CheckSize(epoch int, bytes uint64) error { return e.checkFit(epoch, bytes, bytes) }

// explainNoRoom tells a card that is too small from one that is in use.
func (e *engine) explainNoRoom(dataset *kernels.Dataset) error {
	need := footprint(dataset)
	if err := e.checkFit(dataset.Epoch.Number, dataset.Bytes(), need); err != nil {
		return err
	}
	return backends.Fault(backends.ErrBusy, fmt.Errorf("%s, but too much of it is in use", e.sizes(dataset.Epoch.Number, need)), CureBusy)
}

// checkFit fails unless a kernel can reach a dataset of so many bytes, and the idle
// card has the memory that it needs.
func (e *engine) checkFit(epoch int, bytes, need uint64) error {
	if bytes <= e.capacity() && need+driverBytes <= e.card.About.Memory {
		return nil
	}
	return backends.Fault(nil, fmt.Errorf("%w: %s", backends.ErrUnfit, e.sizes(epoch, need)), "Mine an algorithm or a coin with a smaller dataset on this card.")
}

func (e *engine) sizes(epoch int, need uint64) string {
	return fmt.Sprintf("%s has %.2f GiB of memory, and epoch %d needs %.2f GiB of it free",
		e.card.About.Model, gibibytes(e.capacity()), epoch, gibibytes(need))
}

// capacity is the card's memory, or as much of it as a kernel's inputs can reach.
func (e *engine) capacity() uint64 {
	return min(e.card.About.Memory, MaxInputs*e.maxPartItems()*itemBytes)
}

// footprint is the memory that building a dataset takes.
func footprint(dataset *kernels.Dataset) uint64 {
	return dataset.Bytes() + itemBytes*uint64(len(dataset.Cache))
}

func gibibytes(bytes uint64) float64 { return float64(bytes) / (1 << 30) }
