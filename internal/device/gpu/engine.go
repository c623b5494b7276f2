package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"sync"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/device/batch"
	"github.com/lodeminer/lode/internal/device/spare"
	"github.com/lodeminer/lode/kernels"
)

// An engine is a context on a card, with an algorithm's programs and datasets.
// It has a lane for each stream.
type engine struct {
	card   *Card
	driver Driver
	spec   *kernels.Spec
	log    *slog.Logger

	kernel      kernels.GPUKernel  // the one in use
	filler      kernels.GPUKernel  // builds the datasets: the same, or one of its builders
	programs    map[string]Program // by kernel name; all that have been used
	freeStreams chan int
	lanes       []*lane

	periods    *periods // nil unless the kernel is periodic
	prover     prover
	precompile int // the count given to Precompile

	loaded   table // its dataset can be searched once it is whole
	prepared table
	spare    spare.Slot[storage]

	intensity float64 // fixes a launch's size, unless it is 0
	sizing    sync.Mutex
	sizer     batch.Sizer
}

func newEngine(card *Card, driver Driver, spec *kernels.Spec, options backends.Options) *engine {
	e := &engine{
		card: card, driver: driver, spec: spec,
		log:         cmp.Or(options.Log, slog.New(slog.DiscardHandler)),
		programs:    make(map[string]Program),
		freeStreams: make(chan int, Streams),
		intensity:   options.Intensity,
	}
	for stream := range Streams {
		e.freeStreams <- stream
	}
	return e
}

// start makes the lanes, and uses the first of some kernels that loads.
func (e *engine) start(candidates []kernels.GPUKernel) error {
	for range Streams {
		results, err := e.driver.Allocate(4 * resultWords)
		if err != nil {
			return err
		}
		e.lanes = append(e.lanes, &lane{engine: e, results: results, words: make([]uint32, resultWords)})
	}
	if periodic := candidates[0].Periodic; periodic != nil {
		if err := firstToLoad(e.card.fitting(periodic.Builders), e.log, e.useFiller); err != nil {
			return err
		}
		if err := e.startProver(); err != nil {
			return err
		}
	}
	return firstToLoad(candidates, e.log, e.use)
}

func firstToLoad(candidates []kernels.GPUKernel, log *slog.Logger, use func(kernels.GPUKernel) error) error {
	err := fmt.Errorf("%w: no kernel fits the card", backends.ErrUnfit)
	for i, kernel := range candidates {
		if i > 0 {
			log.Info("trying the next kernel", "kernel", kernel.Name, "cause", err)
		}
		if err = use(kernel); !errors.Is(err, backends.ErrUnfit) {
			break
		}
	}
	return err
}

// SwitchKernel implements autotune.Switcher. It keeps the context and the datasets,
// which is much quicker than opening the device again. The lanes stay valid.
func (e *engine) SwitchKernel(name string) error {
	named, err := e.card.candidates(e.spec, name)
	if err != nil {
		return err
	}
	return e.use(named[0])
}

// Precompile implements bench.Precompiler. Without it the engine stays one period ahead.
func (e *engine) Precompile(count int) error {
	e.precompile = count
	return e.use(e.kernel)
}

func (e *engine) use(kernel kernels.GPUKernel) error {
	if err := e.load(kernel); err != nil {
		return err
	}
	e.kernel = kernel
	e.resetLanes()
	if kernel.Periodic == nil {
		return e.useFiller(kernel)
	}
	err := e.periods.close()
	e.periods = startPeriods(e, kernel)
	return err
}

func (e *engine) useFiller(kernel kernels.GPUKernel) error {
	e.filler = kernel
	return e.load(kernel)
}

func (e *engine) load(kernel kernels.GPUKernel) error {
	if e.programs[kernel.Name] == nil {
		program, err := e.driver.Load(InPeriod(kernel, 0))
		if err != nil {
			return fmt.Errorf("kernel %s does not load: %w", kernel.Name, err)
		}
		e.programs[kernel.Name] = program
	}
	return nil
}

// resetLanes drops all that was worked out for the last kernel or dataset: the
// launch size, and each lane's puzzle, which would keep the epoch's cache alive.
func (e *engine) resetLanes() {
	for _, lane := range e.lanes {
		lane.puzzle, lane.constants = kernels.Puzzle{}, nil
	}
	e.sizing.Lock()
	defer e.sizing.Unlock()
	// A search lasts as long as its own launch and the one ahead of it.
	e.sizer = batch.NewSizer(Streams*e.card.Traits.LaunchTime, e.kernel.Chunk)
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
	if e.intensity > 0 {
		return max(uint64(min(math.Exp2(e.intensity), maxLaunch))/e.kernel.Chunk, 1) * e.kernel.Chunk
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

// upload returns a new buffer that holds words.
func (e *engine) upload(words []uint32) (Buffer, error) {
	buffer, err := e.driver.Allocate(4 * uint64(len(words)))
	if err != nil {
		return 0, err
	}
	if err := e.driver.Write(buffer, 0, words); err != nil {
		return 0, cmp.Or(err, e.driver.Free(buffer))
	}
	return buffer, nil
}

// Close returns only the first error, since after a fault every call repeats it.
func (e *engine) Close() error {
	e.spare.Clear()
	err := cmp.Or(e.periods.close(), e.stopProver(), e.drop(&e.loaded), e.drop(&e.prepared))
	e.resetLanes()
	for _, lane := range e.lanes {
		err = cmp.Or(err, e.driver.Free(lane.results))
	}
	for _, program := range e.programs {
		err = cmp.Or(err, program.Close())
	}
	return cmp.Or(err, e.driver.Close())
}
