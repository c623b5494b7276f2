package fake

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

const buildSteps = 20

// A table panics when its caller breaks the contract of [backends.Table].
type table struct {
	device *Device
	layout kernels.Layout
	epoch  work.Epoch
	steps  atomic.Int64 // of the build, that are done

	// Searches and Build hold inUse for reading, and Repair and Close for writing.
	inUse sync.RWMutex
}

// CheckFit implements [backends.Device].
func (d *Device) CheckFit(_ *kernels.Spec, layout kernels.Layout) error {
	if !d.CPU && d.Memory > 0 && layout.Bytes() > d.Memory {
		return fmt.Errorf("%w: the dataset takes %d bytes of %d", backends.ErrUnfit, layout.Bytes(), d.Memory)
	}
	return nil
}

// NewTable implements [backends.Device].
func (d *Device) NewTable(_ *kernels.Spec, layout kernels.Layout, reserve uint64, _ backends.Options) (backends.Table, error) {
	if err := d.CheckFit(nil, layout); err != nil {
		return nil, err
	}
	if d.Memory > 0 && d.TableBytes()+layout.Bytes()+reserve > d.Memory {
		return nil, backends.ErrNoRoom
	}
	d.tableBytes.Add(int64(layout.Bytes()))
	return &table{device: d, layout: layout}, nil
}

func (t *table) Build(ctx context.Context, dataset *kernels.Dataset, pace backends.Pace, progress backends.Progress) error {
	mustHold(t.inUse.TryRLock())
	defer t.inUse.RUnlock()
	if t.epoch = dataset.Epoch; t.layout.Items == 0 { // It is the known answer's.
		t.steps.Store(buildSteps)
		return nil
	}
	call := Load
	if pace == backends.Background {
		call = Prepare
	}
	if _, err := t.device.enter(call); err != nil {
		return err
	}
	for t.steps.Load() < buildSteps {
		select {
		case <-time.After(t.device.LoadTime / buildSteps):
			progress(float64(t.steps.Add(1)) / buildSteps)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	t.device.builds.Add(1)
	t.device.corrupt.Store(false)
	return nil
}

func (t *table) holds(dataset *kernels.Dataset) bool {
	return t != nil && t.steps.Load() == buildSteps && t.epoch == dataset.Epoch
}

func (t *table) Repair(context.Context, *kernels.Dataset, backends.Progress) (wrong uint64, err error) {
	mustHold(t.inUse.TryLock())
	defer t.inUse.Unlock()
	if _, err := t.device.enter(Repair); err != nil {
		return 0, err
	}
	if t.device.corrupt.Swap(false) {
		wrong = 1
	}
	return wrong, nil
}

func (*table) Coverage() float64 { return 1 }

func (t *table) Clear() {
	mustHold(t.inUse.TryLock())
	defer t.inUse.Unlock()
	t.steps.Store(0)
}

func (t *table) Close() error {
	mustHold(t.inUse.TryLock()) // It is never unlocked, since no call may follow.
	t.device.tableBytes.Add(-int64(t.layout.Bytes()))
	return nil
}
