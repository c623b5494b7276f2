package cuda

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/device/gpu"
	"github.com/lodeminer/lode/kernels"
)

// A driver is a context of its own on a card, so that closing it and opening
// another clears any fault that can be cleared.
type driver struct {
	kernel  kernels.GPUKernel
	context context
	copies  stream
	tracks  chan track // those that are free
}

// A track runs one launch at a time. With a track each, the next launch starts
// on every multiprocessor that the last one leaves, and the card has no gap.
type track struct {
	stream stream
	module module     // a copy of its own, since a job is a module's variable
	job    gpu.Buffer // that variable
}

func load(card device, kernel kernels.GPUKernel) (gpu.Driver, error) {
	ptx, err := fs.ReadFile(kernel.Files, gpu.PTXPath(kernel))
	if err != nil {
		return nil, err
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	d := &driver{kernel: kernel, tracks: make(chan track, gpu.Lanes)}
	if d.context, err = createContext(card); err != nil {
		return nil, err
	}
	if err := d.open(string(ptx)); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *driver) open(ptx string) (err error) {
	for range cap(d.tracks) {
		var t track
		if t.module, t.job, err = loadModule(ptx, "constant_job"); err != nil {
			return fmt.Errorf("%w: the kernel does not load (lode needs a GTX 10 series card or later): %w", backends.ErrUnfit, err)
		}
		if t.stream, err = createStream(); err != nil {
			return err
		}
		d.tracks <- t
	}
	d.copies, err = createStream()
	return err
}

// within makes calls in the driver's context, which belongs to a thread.
func (d *driver) within(calls func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := setContext(d.context); err != nil {
		return err
	}
	return calls()
}

func (d *driver) Allocate(bytes uint64) (buffer gpu.Buffer, err error) {
	err = d.within(func() (err error) {
		buffer, err = allocate(bytes)
		return err
	})
	return buffer, err
}

func (d *driver) Free(buffer gpu.Buffer) error {
	return d.within(func() error { return free(buffer) })
}

func (d *driver) Write(buffer gpu.Buffer, offset uint64, words []uint32) error {
	return d.copy(copyToCard, buffer+gpu.Buffer(offset), words)
}

func (d *driver) Read(buffer gpu.Buffer, offset uint64, words []uint32) error {
	return d.copy(copyFromCard, buffer+gpu.Buffer(offset), words)
}

func (d *driver) copy(direction func(gpu.Buffer, []uint32, stream) error, address gpu.Buffer, words []uint32) error {
	return d.within(func() error {
		if err := direction(address, words, d.copies); err != nil {
			return err
		}
		return awaitStream(d.copies)
	})
}

func (d *driver) Run(launch gpu.Launch) error {
	t := <-d.tracks
	defer func() { d.tracks <- t }()
	return d.within(func() error {
		entry, err := getFunction(t.module, launch.Entry, d.kernel.SharedBytes)
		if err != nil {
			return err
		}
		if err := copyToCard(t.job, launch.Job, t.stream); err != nil {
			return err
		}
		arguments := append([]gpu.Buffer{launch.Output}, launch.Inputs[:]...)
		if err := launchKernel(entry, launch.Blocks, d.kernel.Threads, d.kernel.SharedBytes, t.stream, arguments); err != nil {
			return err
		}
		return awaitStream(t.stream)
	})
}

// Close frees the modules and the streams along with their context.
func (d *driver) Close() error { return destroyContext(d.context) }
