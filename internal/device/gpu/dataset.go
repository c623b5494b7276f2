package gpu

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
	"unsafe"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/device/batch"
	"github.com/lodeminer/lode/kernels"
)

const (
	itemBytes = uint64(unsafe.Sizeof(kernels.Item{}))
	// A split dataset is cut at multiples of this many items, so that no
	// kernel's read falls across two buffers.
	partAlignment = 16
	// spotChecks items of each buffer are compared with the host's. Memory that
	// is clocked too high corrupts a dataset while it is built.
	spotChecks = 32
	// headroom is memory that a second dataset must leave to others.
	headroom = 512 << 20

	// fillTime is how long a launch of the build should take, and so how long
	// it may hold up a new job. Beside a search the wait for that counts too,
	// so the launches stay small and the build takes a small part of the card.
	fillTime = 20 * time.Millisecond
	// fillWaves is the least that a launch does, in cardfuls of threads.
	fillWaves = 8
)

// A table is a whole dataset on the card.
type table struct {
	dataset   *kernels.Dataset
	parts     [MaxInputs]Buffer
	partItems uint32 // in each part but the last
}

func (e *engine) Load(ctx context.Context, dataset *kernels.Dataset, progress func(float64)) error {
	if dataset == e.loaded.dataset {
		return nil
	}
	if err := e.free(&e.loaded); err != nil {
		return err
	}
	if dataset == e.prepared.dataset {
		e.loaded, e.prepared = e.prepared, table{}
		return nil
	}
	if err := e.free(&e.prepared); err != nil {
		return err
	}
	// A dataset of another size is searched at another rate.
	e.sizer = batch.NewSizer(Lanes*e.card.Traits.LaunchTime, e.kernel.Chunk)

	err := e.build(ctx, &e.loaded, dataset, progress)
	if errors.Is(err, ErrOutOfMemory) {
		return fmt.Errorf("%w: %s has %.2f GiB of memory, and epoch %d needs %.2f GiB of it free", backends.ErrUnfit,
			e.card.About.Model, gibibytes(e.card.About.Memory), dataset.Epoch, gibibytes(footprint(dataset)))
	}
	return err
}

func (e *engine) Prepare(ctx context.Context, dataset *kernels.Dataset) error {
	if dataset == e.prepared.dataset {
		return nil
	}
	if err := e.free(&e.prepared); err != nil {
		return err
	}
	if e.loaded.dataset.Bytes()+footprint(dataset)+headroom > e.card.About.Memory {
		return nil
	}
	if err := e.build(ctx, &e.prepared, dataset, func(float64) {}); !errors.Is(err, ErrOutOfMemory) {
		return err
	}
	return nil
}

// footprint is the memory that building a dataset takes.
func footprint(dataset *kernels.Dataset) uint64 {
	return dataset.Bytes() + itemBytes*uint64(len(dataset.Cache))
}

func gibibytes(bytes uint64) float64 { return float64(bytes) / (1 << 30) }

// build makes t the whole of a dataset, or leaves it empty.
func (e *engine) build(ctx context.Context, t *table, dataset *kernels.Dataset, progress func(float64)) (err error) {
	partItems := min(e.card.Traits.MaxBuffer/itemBytes/partAlignment*partAlignment, uint64(dataset.Items))
	if footprint(dataset) > e.card.About.Memory || partItems*MaxInputs < uint64(dataset.Items) {
		return ErrOutOfMemory
	}
	cache, err := e.upload(unsafe.Slice(&dataset.Cache[0][0], len(dataset.Cache)*len(kernels.Item{})))
	if err != nil {
		return err
	}
	defer func() {
		if err = errors.Join(err, e.driver.Free(cache)); err != nil {
			err = errors.Join(err, e.free(t))
		}
	}()

	b := builder{engine: e, dataset: dataset, cache: cache, progress: progress}
	b.constants = e.kernel.Constants(kernels.Puzzle{Dataset: dataset})
	b.sizer = batch.NewSizer(fillTime, uint64(fillWaves*e.kernel.Threads*e.kernel.Blocks*e.card.Traits.Units))
	*t = table{dataset: dataset, partItems: uint32(partItems)}
	for i, first := 0, uint32(0); first < dataset.Items; i, first = i+1, first+t.partItems {
		count := min(t.partItems, dataset.Items-first)
		if t.parts[i], err = e.driver.Allocate(itemBytes * uint64(count)); err != nil {
			return err
		}
		if err := b.fill(ctx, t.parts[i], first, count); err != nil {
			return err
		}
		if err := b.spotCheck(t.parts[i], first, count); err != nil {
			return err
		}
	}
	return nil
}

func (e *engine) free(t *table) error {
	var err error
	for _, part := range t.parts {
		if part != 0 {
			err = errors.Join(err, e.driver.Free(part))
		}
	}
	*t = table{}
	return err
}

// A builder computes a dataset's items from its cache.
type builder struct {
	engine    *engine
	dataset   *kernels.Dataset
	cache     Buffer
	constants []uint32
	sizer     batch.Sizer
	progress  func(float64)
}

// fill puts count items, from the index first on, in a buffer.
func (b *builder) fill(ctx context.Context, part Buffer, first, count uint32) error {
	for done := uint32(0); done < count; {
		if err := ctx.Err(); err != nil {
			return err
		}
		began := time.Now()
		h := header{base: uint64(first), lead: done, count: uint32(min(b.sizer.Count(), uint64(count-done)))}
		if err := b.engine.driver.Run(Launch{
			Entry:  "fill",
			Blocks: b.engine.blocksFor(h.count),
			Job:    append(h.appendTo(nil), b.constants...),
			Output: part,
			Inputs: [MaxInputs]Buffer{b.cache},
		}); err != nil {
			return err
		}
		b.sizer.Record(uint64(h.count), time.Since(began))
		done += h.count
		b.progress(float64(first+done) / float64(b.dataset.Items))
	}
	return nil
}

// spotCheck compares both ends of a buffer, and places at random, with the host.
func (b *builder) spotCheck(part Buffer, first, count uint32) error {
	places := []uint32{0, count - 1}
	for len(places) < spotChecks {
		places = append(places, rand.Uint32N(count))
	}
	for _, place := range places {
		var item kernels.Item
		if err := b.engine.driver.Read(part, itemBytes*uint64(place), item[:]); err != nil {
			return err
		}
		if item != b.engine.spec.Datasets.Item(b.dataset, first+place) {
			return fmt.Errorf("item %d of the dataset is wrong; is the card's memory overclocked?", first+place)
		}
	}
	return nil
}
