package opencl

import (
	"cmp"

	"github.com/lodeminer/lode/internal/device/gpu"
)

// maxJobBytes is more than any kernel's struct Job.
const maxJobBytes = 16 << 10

// A driver is one context on a card. Each of its queues runs commands in order.
type driver struct {
	device  device
	card    *gpu.Card
	context context
	streams [gpu.AllStreams]stream // OpenCL 1.2 has no priorities, so all are alike.
	copies  queue                  // Copies have a separate queue, so that they do not wait for a launch.
}

// A stream is a queue for launches, with what the launch in flight needs.
type stream struct {
	queue queue
	job   gpu.Buffer

	// OpenCL takes these by address. They are kept here so that a launch allocates nothing.
	buffers       [2 + gpu.MaxInputs]gpu.Buffer // the job, the output and the inputs
	global, local uintptr                       // the threads of the launch, and of a block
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
	kibibytes, s := deviceInfo[[2]uintptr](d.device, amdFreeMemory) // the total, and the largest block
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
	return complete(d.copies, words, func(copied *event) error {
		return direction(d.copies, buffer, 0, uintptr(offset), 4*uintptr(len(words)), &words[0], 0, nil, copied).of(call)
	})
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
