package gpu

import (
	"cmp"
	"context"
	"errors"

	"github.com/lodeminer/lode/internal/device/spare"
	"github.com/lodeminer/lode/kernels"
)

// A table is a dataset on the card, whole or in part. Its zero value is none.
type table struct {
	dataset *kernels.Dataset
	storage
}

// A storage is a table's buffers, and how far they are built. A build that was
// cancelled goes on from there, so that epochs which alternate faster than they
// can be built are still finished.
type storage struct {
	parts     [MaxInputs]Buffer
	partItems uint32 // in each part but the last

	filled, verified uint32 // items, from the first on
}

// whole returns the dataset if all of it is built and verified, and else nil.
func (t *table) whole() *kernels.Dataset {
	if t.dataset == nil || t.verified < t.dataset.Items {
		return nil
	}
	return t.dataset
}

func (e *engine) Load(ctx context.Context, dataset *kernels.Dataset, progress func(float64)) error {
	if dataset != e.loaded.dataset {
		if err := e.replace(dataset); err != nil {
			return err
		}
	}
	err := e.build(ctx, &e.loaded, dataset, progress)
	if errors.Is(err, ErrOutOfMemory) && e.spare.Clear() {
		err = e.build(ctx, &e.loaded, dataset, progress)
	}
	if errors.Is(err, ErrOutOfMemory) {
		return e.explainNoRoom(dataset)
	}
	return err
}

// replace makes the loaded table the spare, and puts in its place as much of a
// dataset as the card already holds.
func (e *engine) replace(dataset *kernels.Dataset) error {
	old := e.loaded
	if e.prepared.dataset == dataset {
		e.loaded, e.prepared = e.prepared, table{}
	} else {
		e.loaded = e.takeSpare(dataset)
	}
	e.resetLanes()
	if old.dataset != nil && !spare.IsTiny(old.dataset) {
		e.spare.Keep(old.dataset, old.storage, e.freeSpare)
		old = table{}
	}
	return cmp.Or(e.drop(&old), e.drop(&e.prepared))
}

func (e *engine) Prepare(ctx context.Context, dataset *kernels.Dataset) error {
	if dataset == e.loaded.dataset {
		return nil
	}
	if dataset != e.prepared.dataset {
		if err := e.drop(&e.prepared); err != nil {
			return err
		}
		e.prepared = e.takeSpare(dataset)
		e.spare.Clear()
	}
	if err := e.build(ctx, &e.prepared, dataset, func(float64) {}); !errors.Is(err, ErrOutOfMemory) {
		return err
	}
	return nil
}

// Repair implements miner.Repairer.
func (e *engine) Repair(ctx context.Context, progress func(float64)) (wrong uint64, err error) {
	if e.loaded.whole() == nil {
		return 0, nil
	}
	// A copy, so that a repair which is cancelled leaves the dataset loaded.
	t := e.loaded
	t.verified = 0
	return e.finish(ctx, &t, progress)
}

// build makes t, which is empty or a part of the dataset, the whole of it. After
// an error t is empty, unless the error is the context's.
func (e *engine) build(ctx context.Context, t *table, dataset *kernels.Dataset, progress func(float64)) (err error) {
	if t.whole() != nil {
		return nil
	}
	defer func() {
		if err != nil && !errors.Is(err, ctx.Err()) {
			err = cmp.Or(err, e.drop(t))
		}
	}()
	if t.dataset == nil {
		if err := e.allocate(t, dataset); err != nil {
			return err
		}
	}
	wrong, err := e.finish(ctx, t, progress)
	if wrong > 0 {
		e.log.Warn("repaired the dataset as it was built; is the card's memory overclocked?", "epoch", dataset.Epoch.Number, "wrong_items", wrong)
	}
	return err
}

func (e *engine) takeSpare(dataset *kernels.Dataset) table {
	if s, ok := e.spare.Take(dataset); ok {
		return table{dataset, s}
	}
	return table{}
}

// freeSpare may run on a timer, so its error has no caller. A card that cannot
// free memory will also fail its next launch.
func (e *engine) freeSpare(s storage) {
	if err := e.drop(&table{storage: s}); err != nil {
		e.log.Debug("the spare dataset was not freed", "error", err)
	}
}

// drop frees a table, and leaves it empty.
func (e *engine) drop(t *table) (err error) {
	for _, part := range t.parts {
		if part != 0 {
			err = cmp.Or(err, e.driver.Free(part))
		}
	}
	*t = table{}
	return err
}
