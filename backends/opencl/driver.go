package opencl

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"
	"unsafe"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/device/dynlib"
	"github.com/lodeminer/lode/internal/device/gpu"
	"github.com/lodeminer/lode/kernels"
)

const (
	// maxJobBytes is more than any kernel's struct Job.
	maxJobBytes = 16 << 10
	// pollInterval is how often a launch is asked whether it has ended. Simply
	// waiting would spin a whole core under NVIDIA's driver.
	pollInterval = time.Millisecond
)

type driver struct {
	kernel  kernels.GPUKernel
	context context
	program program
	copies  queue
	tracks  chan *track // those that are free
}

// A track runs one launch at a time. With a track each, a launch is queued
// without waiting for the one before it.
type track struct {
	queue   queue
	job     gpu.Buffer
	entries map[string]entry // of its own, since an entry holds its arguments
}

func load(card device, options string, kernel kernels.GPUKernel) (gpu.Driver, error) {
	d := &driver{kernel: kernel, tracks: make(chan *track, gpu.Lanes)}
	if err := d.open(card, options); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *driver) open(card device, options string) (err error) {
	defer keepSignalHandlers()()
	var s status
	if d.context = cl.createContext(0, 1, &card, 0, 0, &s); s != 0 {
		return s.of("clCreateContext")
	}
	if d.copies = cl.createCommandQueue(d.context, card, 0, &s); s != 0 {
		return s.of("clCreateCommandQueue")
	}
	for range cap(d.tracks) {
		t := &track{entries: make(map[string]entry)}
		d.tracks <- t
		if t.queue = cl.createCommandQueue(d.context, card, 0, &s); s != 0 {
			return s.of("clCreateCommandQueue")
		}
		if t.job, err = d.Allocate(maxJobBytes); err != nil {
			return err
		}
	}
	return d.build(card, options)
}

func (d *driver) build(card device, options string) error {
	source, err := gpu.Source(d.kernel)
	if err != nil {
		return err
	}
	var s status
	text, length := unsafe.StringData(source), uintptr(len(source))
	if d.program = cl.createProgramWithSource(d.context, 1, &text, &length, &s); s != 0 {
		return s.of("clCreateProgramWithSource")
	}
	if err := cl.buildProgram(d.program, 1, &card, options, 0, 0).of("clBuildProgram"); err != nil {
		return fmt.Errorf("%w: the kernel does not build: %w: %s", backends.ErrUnfit, err, d.buildLog(card))
	}
	return nil
}

func (d *driver) buildLog(card device) string {
	const buildLog query = 0x1183
	var size uintptr
	cl.getProgramBuildInfo(d.program, card, buildLog, 0, nil, &size)
	text := make([]byte, size+1)
	cl.getProgramBuildInfo(d.program, card, buildLog, size, &text[0], nil)
	return strings.TrimSpace(dynlib.String(&text[0]))
}

func (d *driver) Allocate(bytes uint64) (gpu.Buffer, error) {
	const readWrite = 1
	var s status
	buffer := cl.createBuffer(d.context, readWrite, uintptr(bytes), nil, &s)
	return buffer, s.of("clCreateBuffer")
}

func (*driver) Free(buffer gpu.Buffer) error {
	return cl.releaseMemObject(buffer).of("clReleaseMemObject")
}

func (d *driver) Write(buffer gpu.Buffer, offset uint64, words []uint32) error {
	return d.copy(cl.enqueueWriteBuffer, buffer, offset, words)
}

func (d *driver) Read(buffer gpu.Buffer, offset uint64, words []uint32) error {
	return d.copy(cl.enqueueReadBuffer, buffer, offset, words)
}

func (d *driver) copy(direction transfer, buffer gpu.Buffer, offset uint64, words []uint32) error {
	return await(d.copies, words, func() (copied event, err error) {
		err = direction(d.copies, buffer, 0, uintptr(offset), 4*uintptr(len(words)), &words[0], 0, nil, &copied).of("copy")
		return copied, err
	})
}

func (d *driver) Run(launch gpu.Launch) error {
	t := <-d.tracks
	defer func() { d.tracks <- t }()
	return await(t.queue, launch.Job, func() (event, error) { return d.enqueue(t, launch) })
}

// await enqueues a command that uses some of the host's words, and sleeps until
// it has ended.
func await(q queue, words []uint32, enqueue func() (event, error)) error {
	var pinned runtime.Pinner
	pinned.Pin(&words[0])
	defer pinned.Unpin()

	ended, err := enqueue()
	if err != nil {
		return err
	}
	defer cl.releaseEvent(ended)
	if err := cl.flush(q).of("clFlush"); err != nil {
		return err
	}
	for ; ; time.Sleep(pollInterval) {
		const executionStatus query = 0x11d3
		var state status // falls to 0 when complete, and under it for an error
		if err := cl.getEventInfo(ended, executionStatus, unsafe.Sizeof(state), &state, nil).of("clGetEventInfo"); err != nil {
			return err
		}
		if state <= 0 {
			return state.of("a command")
		}
	}
}

func (d *driver) enqueue(t *track, launch gpu.Launch) (ended event, err error) {
	e, known := t.entries[launch.Entry]
	if !known {
		var s status
		if e = cl.createKernel(d.program, launch.Entry, &s); s != 0 {
			return 0, s.of("clCreateKernel")
		}
		t.entries[launch.Entry] = e
	}
	err = setArgument(e, 0, uint32(1)) // HIDDEN_ONE in device.h
	for i, buffer := range append([]gpu.Buffer{t.job, launch.Output}, launch.Inputs[:]...) {
		err = errors.Join(err, setArgument(e, 1+i, buffer))
	}
	if err != nil {
		return 0, err
	}
	if s := cl.enqueueWriteBuffer(t.queue, t.job, 0, 0, 4*uintptr(len(launch.Job)), &launch.Job[0], 0, nil, nil); s != 0 {
		return 0, s.of("clEnqueueWriteBuffer")
	}
	local := uintptr(d.kernel.Threads)
	global := local * uintptr(launch.Blocks)
	if s := cl.enqueueNDRangeKernel(t.queue, e, 1, nil, &global, &local, 0, nil, &ended); s != 0 {
		return 0, s.of("clEnqueueNDRangeKernel")
	}
	return ended, nil
}

func setArgument[Value uint32 | gpu.Buffer](e entry, index int, value Value) error {
	return cl.setKernelArg(e, uint32(index), unsafe.Sizeof(value), unsafe.Pointer(&value)).of("clSetKernelArg")
}

func (d *driver) Close() error {
	var err error
	close(d.tracks)
	for t := range d.tracks {
		for _, e := range t.entries {
			err = errors.Join(err, release(cl.releaseKernel, e))
		}
		err = errors.Join(err, release(cl.releaseMemObject, t.job), release(cl.releaseCommandQueue, t.queue))
	}
	return errors.Join(err,
		release(cl.releaseProgram, d.program),
		release(cl.releaseCommandQueue, d.copies),
		release(cl.releaseContext, d.context))
}

// release frees an object, if it was ever made.
func release[Handle ~uintptr](call func(Handle) status, handle Handle) error {
	if handle == 0 {
		return nil
	}
	return call(handle).of("clRelease")
}
