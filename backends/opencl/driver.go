package opencl

import (
	"cmp"
	"runtime"
	"time"
	"unsafe"

	"github.com/lodeminer/lode/internal/device/gpu"
)

const (
	// maxJobBytes is more than any kernel's struct Job.
	maxJobBytes = 16 << 10
	// pollInterval is how often a command is asked whether it has ended. Simply
	// waiting would spin a whole core under NVIDIA's driver.
	pollInterval = time.Millisecond
)

// A driver is a context of its own on a card. Its queues all run in order.
type driver struct {
	device  device
	card    *gpu.Card
	context context
	streams [gpu.Streams]stream
	copies  queue // apart, so that a copy does not wait for a launch
}

// A stream is a queue for launches, and the buffer for the job of the one in flight.
type stream struct {
	queue queue
	job   gpu.Buffer
}

func connect(id device, card *gpu.Card) (gpu.Driver, error) {
	d := &driver{device: id, card: card}
	if err := d.open(); err != nil {
		return nil, cmp.Or(err, d.Close())
	}
	return d, nil
}

func (d *driver) open() (err error) {
	defer keepSignalHandlers()()
	var s status
	if d.context = cl.createContext(0, 1, &d.device, 0, 0, &s); s != success {
		return s.of("clCreateContext")
	}
	if d.copies, err = d.createQueue(); err != nil {
		return err
	}
	for i := range d.streams {
		if d.streams[i].queue, err = d.createQueue(); err != nil {
			return err
		}
		if d.streams[i].job, err = d.Allocate(maxJobBytes); err != nil {
			return err
		}
	}
	return nil
}

func (d *driver) createQueue() (queue, error) {
	var s status
	q := cl.createCommandQueue(d.context, d.device, 0, &s)
	return q, s.of("clCreateCommandQueue")
}

// FreeMemory knows only of AMD's cards, since the standard has no such query.
func (d *driver) FreeMemory() (uint64, error) {
	kibibytes, s := deviceInfo[[2]uintptr](d.device, amdFreeMemory) // in all, and in one block
	if s != success || d.card.About.Integrated {
		return gpu.Unknown, nil
	}
	return uint64(kibibytes[0]) << 10, nil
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
	return d.copy(cl.enqueueWriteBuffer, "clEnqueueWriteBuffer", buffer, offset, words)
}

func (d *driver) Read(buffer gpu.Buffer, offset uint64, words []uint32) error {
	return d.copy(cl.enqueueReadBuffer, "clEnqueueReadBuffer", buffer, offset, words)
}

func (d *driver) copy(direction transfer, call string, buffer gpu.Buffer, offset uint64, words []uint32) error {
	return complete(d.copies, words, func() (copied event, err error) {
		err = direction(d.copies, buffer, 0, uintptr(offset), 4*uintptr(len(words)), &words[0], 0, nil, &copied).of(call)
		return copied, err
	})
}

// complete enqueues commands that use some of the host's words, and sleeps until
// the last has ended. On return the runtime has no more use for the words.
func complete(q queue, words []uint32, enqueue func() (last event, _ error)) error {
	var pinned runtime.Pinner
	pinned.Pin(&words[0])
	defer pinned.Unpin()

	last, err := enqueue()
	if err == nil {
		defer cl.releaseEvent(last)
		err = await(q, last)
	}
	if err != nil {
		cl.finish(q) // an earlier command may still be reading the words
	}
	return err
}

// await sleeps until a command has ended, and its writes are visible to the host
// and to every queue.
func await(q queue, command event) error {
	// Asking for an event's state does not submit its command.
	if err := cl.flush(q).of("clFlush"); err != nil {
		return err
	}
	for ; ; time.Sleep(pollInterval) {
		const executionStatus query = 0x11d3
		var state status // falls to 0 when complete, and under it for an error
		if err := cl.getEventInfo(command, executionStatus, unsafe.Sizeof(state), &state, nil).of("clGetEventInfo"); err != nil {
			return err
		}
		switch {
		case state < success:
			return state.of("a queued command")
		case state == success:
			// The specification makes memory consistent only at a synchronization
			// point, and clGetEventInfo is not one. This is, and returns at once.
			return cl.waitForEvents(1, &command).of("clWaitForEvents")
		}
	}
}

func (d *driver) Close() (err error) {
	for _, s := range d.streams {
		err = cmp.Or(err, release(cl.releaseMemObject, s.job), release(cl.releaseCommandQueue, s.queue))
	}
	return cmp.Or(err, release(cl.releaseCommandQueue, d.copies), release(cl.releaseContext, d.context))
}

// release frees an object, if it was ever made.
func release[Handle ~uintptr](call func(Handle) status, handle Handle) error {
	if handle == 0 {
		return nil
	}
	return call(handle).of("clRelease")
}
