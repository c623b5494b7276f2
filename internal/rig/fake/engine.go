package fake

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
	"weak"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

const (
	lanes      = 2
	searchTime = 80 * time.Millisecond
	loadSteps  = 20
)

// An engine panics when its caller breaks the contract of [backends.Engine].
type engine struct {
	device *Device
	spec   *kernels.Spec
	kernel Kernel
	light  bool

	running chan struct{} // holds the one search that the card is on

	// Searches and Prepare hold inUse for reading, Load and Close for writing.
	inUse  sync.RWMutex
	loaded *kernels.Dataset
	// spare is the dataset that was prepared or replaced, if both fit.
	spare weak.Pointer[kernels.Dataset]
}

func (e *engine) Kernel() string { return e.kernel.Name }

func (e *engine) rate() float64 { return cmp.Or(e.device.Rate, 1000) * e.kernel.Speed }

func (e *engine) SwitchKernel(name string) error {
	mustHold(e.inUse.TryLock())
	defer e.inUse.Unlock()
	if _, err := e.device.enter(Switch); err != nil {
		return err
	}
	kernel, err := e.device.loadKernel(name)
	if err == nil {
		e.kernel = kernel
	}
	return err
}

func (e *engine) fits(bytes uint64) bool { return e.device.Memory == 0 || bytes <= e.device.Memory }

func (e *engine) Lanes() []backends.Lane {
	all := make([]backends.Lane, lanes)
	for i := range all {
		all[i] = &lane{engine: e, known: e.spec.Known().Message}
	}
	return all
}

func mustHold(locked bool) {
	if !locked {
		panic("fake: calls overlap that must not")
	}
}

func (e *engine) Load(ctx context.Context, dataset *kernels.Dataset, progress func(float64)) error {
	mustHold(e.inUse.TryLock())
	defer e.inUse.Unlock()
	quick := dataset == e.spare.Value() || dataset.Items == 0 || e.light
	replaced := e.loaded
	if replaced != nil && !e.fits(replaced.Bytes()+dataset.Bytes()) {
		replaced = nil
	}
	e.loaded, e.spare = nil, weak.Make(replaced)
	if dataset.Items > 0 {
		if _, err := e.device.enter(Load); err != nil {
			return err
		}
	}
	if !quick {
		if err := e.build(ctx, dataset, progress); err != nil {
			return err
		}
	}
	e.loaded = dataset
	return nil
}

func (e *engine) Prepare(ctx context.Context, dataset *kernels.Dataset) error {
	mustHold(e.inUse.TryRLock())
	defer e.inUse.RUnlock()
	if _, err := e.device.enter(Prepare); err != nil {
		return err
	}
	if e.fits(dataset.Bytes()) && !e.fits(e.loaded.Bytes()+dataset.Bytes()) {
		return nil
	}
	e.spare = weak.Pointer[kernels.Dataset]{}
	if err := e.build(ctx, dataset, func(float64) {}); err != nil {
		return err
	}
	e.spare = weak.Make(dataset)
	return nil
}

func (e *engine) Repair(context.Context, func(float64)) (wrong uint64, err error) {
	mustHold(e.inUse.TryLock())
	defer e.inUse.Unlock()
	if _, err := e.device.enter(Repair); err != nil {
		return 0, err
	}
	if e.device.corrupt.Swap(false) {
		wrong = 1
	}
	return wrong, nil
}

// CheckSize refuses a dataset that exceeds the device's memory.
func (e *engine) CheckSize(_ int, bytes uint64) error {
	if !e.fits(bytes) {
		return fmt.Errorf("%w: the dataset takes %d bytes of %d", backends.ErrUnfit, bytes, e.device.Memory)
	}
	return nil
}

func (e *engine) build(ctx context.Context, dataset *kernels.Dataset, progress func(float64)) error {
	if err := e.CheckSize(dataset.Epoch.Number, dataset.Bytes()); err != nil {
		return err
	}
	for step := range loadSteps {
		select {
		case <-time.After(e.device.LoadTime / loadSteps):
			progress(float64(step+1) / loadSteps)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	e.device.builds.Add(1)
	e.device.corrupt.Store(false)
	return nil
}

func (e *engine) Close() error {
	mustHold(e.inUse.TryLock()) // for good: nothing may follow
	_, err := e.device.enter(Close)
	return err
}

type lane struct {
	*engine
	known []byte // the known answer's message
}

func (l *lane) Appetite() uint64 { return uint64(max(l.rate()*searchTime.Seconds()/lanes, 1)) }

func (l *lane) Search(ctx context.Context, puzzle kernels.Puzzle, nonces work.Range, found []uint64) ([]uint64, uint64, error) {
	mustHold(l.inUse.TryRLock())
	defer l.inUse.RUnlock()
	if puzzle.Dataset != l.loaded {
		return found, 0, errors.New("the dataset is not loaded")
	}
	fault, err := l.device.enter(Search)
	if err != nil {
		return found, 0, err
	}
	if bytes.Equal(puzzle.Message, l.known) {
		return l.solve(puzzle, nonces, l.kernel.Fault, found), nonces.Count, nil
	}
	if l.device.corrupt.Load() {
		fault = Lie
	}

	l.running <- struct{}{}
	defer func() { <-l.running }()
	began := time.Now()
	select {
	case <-time.After(time.Duration(float64(nonces.Count) / l.rate() * float64(time.Second))):
	case <-ctx.Done():
		nonces, _ = nonces.Cut(uint64(time.Since(began).Seconds() * l.rate()))
	}
	if l.device.OnSearch != nil {
		l.device.OnSearch(puzzle, nonces)
	}
	return l.solve(puzzle, nonces, fault, found), nonces.Count, nil
}

func (l *lane) solve(puzzle kernels.Puzzle, nonces work.Range, fault Fault, found []uint64) []uint64 {
	if fault == Stray {
		found = append(found, nonces.Start+nonces.Count)
	}
	for i := range nonces.Count {
		nonce := nonces.Start + i
		hash, _ := l.spec.Define(puzzle.Message, puzzle.Dataset, nonce)
		switch solves := hash.Top() <= puzzle.Limit; {
		case solves && fault == Stutter:
			found = append(found, nonce, nonce)
		case solves && fault != Skip:
			found = append(found, nonce)
		case !solves && fault == Lie:
			found, fault = append(found, nonce), None
		}
	}
	return found
}
