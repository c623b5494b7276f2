package gpu

import (
	"errors"
	"math"
	"sync"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/device/batch"
	"github.com/lodeminer/lode/kernels"
)

// Lanes launches are in flight, so that the card has one to run while the host
// looks at the other's results.
const Lanes = 2

// maxLaunch lets a kernel count a launch's nonces in 32 bits.
const maxLaunch = 1 << 31

// A header is what every entry point is told first: struct Launch in launch.h.
type header struct {
	base      uint64 // the number of the nonce or item at offset 0
	lead      uint32 // the offset of the first one wanted
	count     uint32
	chunks    uint32
	limit     uint32
	partItems uint32 // how many items of a dataset each input holds
}

func (h header) appendTo(job []uint32) []uint32 {
	return append(job, uint32(h.base), uint32(h.base>>32), h.lead, h.count, h.chunks, h.limit, h.partItems, 0)
}

type engine struct {
	card   *Card
	driver Driver
	spec   *kernels.Spec
	kernel kernels.GPUKernel
	lanes  []*lane

	loaded, prepared table

	fixedLaunch uint64 // set by the operator, or 0
	sizing      sync.Mutex
	sizer       batch.Sizer
}

func newEngine(card *Card, driver Driver, spec *kernels.Spec, kernel kernels.GPUKernel, intensity float64) (backends.Engine, error) {
	e := &engine{card: card, driver: driver, spec: spec, kernel: kernel}
	// A search lasts as long as its own launch and the one ahead of it.
	e.sizer = batch.NewSizer(Lanes*card.Traits.LaunchTime, kernel.Chunk)
	if intensity > 0 {
		e.fixedLaunch = max(uint64(min(math.Exp2(intensity), maxLaunch))/kernel.Chunk, 1) * kernel.Chunk
	}
	for range Lanes {
		results, err := driver.Allocate(4 * resultWords)
		if err != nil {
			return nil, errors.Join(err, e.Close())
		}
		e.lanes = append(e.lanes, &lane{engine: e, results: results, words: make([]uint32, resultWords)})
	}
	return e, nil
}

func (e *engine) Kernel() string { return e.kernel.Name }

func (e *engine) Lanes() []backends.Lane {
	lanes := make([]backends.Lane, len(e.lanes))
	for i, lane := range e.lanes {
		lanes[i] = lane
	}
	return lanes
}

func (e *engine) launchSize() uint64 {
	if e.fixedLaunch != 0 {
		return e.fixedLaunch
	}
	e.sizing.Lock()
	defer e.sizing.Unlock()
	return min(e.sizer.Count(), maxLaunch)
}

func (e *engine) record(searched uint64, took time.Duration) {
	e.sizing.Lock()
	defer e.sizing.Unlock()
	e.sizer.Record(searched, took)
}

// blocksFor returns how many blocks give count threads.
func (e *engine) blocksFor(count uint32) int {
	return (int(count) + e.kernel.Threads - 1) / e.kernel.Threads
}

// HashBulk implements [backends.BulkHasher].
func (e *engine) HashBulk(messages []uint32, count int) (_ []uint32, err error) {
	digests := make([]uint32, e.spec.Bulk.DigestWords(count))
	if count == 0 {
		return digests, nil
	}
	input, err := e.upload(messages)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, e.driver.Free(input)) }()
	output, err := e.upload(digests)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, e.driver.Free(output)) }()

	job := header{count: uint32(count)}.appendTo(nil)
	launch := Launch{Entry: "bulk", Blocks: e.blocksFor(uint32(count)), Job: job, Output: output, Inputs: [MaxInputs]Buffer{input}}
	if err := e.driver.Run(launch); err != nil {
		return nil, err
	}
	return digests, e.driver.Read(output, 0, digests)
}

// upload returns a new buffer that holds words.
func (e *engine) upload(words []uint32) (Buffer, error) {
	buffer, err := e.driver.Allocate(4 * uint64(len(words)))
	if err != nil {
		return 0, err
	}
	if err := e.driver.Write(buffer, 0, words); err != nil {
		return 0, errors.Join(err, e.driver.Free(buffer))
	}
	return buffer, nil
}

func (e *engine) Close() error {
	err := errors.Join(e.free(&e.loaded), e.free(&e.prepared))
	for _, lane := range e.lanes {
		err = errors.Join(err, e.driver.Free(lane.results))
	}
	return errors.Join(err, e.driver.Close())
}
