package opencl

import (
	"runtime"
	"sync"
	"time"
	"unsafe"
)

// pollInterval is how often a command is asked whether it has ended. Simply
// waiting would spin a whole core under NVIDIA's driver.
const pollInterval = time.Millisecond

// A command is a copy or a launch that has been queued.
type command struct {
	event  event
	state  status         // It falls to 0 when the command is complete, and under 0 for an error.
	pinned runtime.Pinner // holds the host's words, which OpenCL uses after the call that queues them
}

// commands are reused, since OpenCL takes their fields by address and so they live on the heap.
var commands = sync.Pool{New: func() any { return new(command) }}

// complete enqueues commands that use some of the host's words, and sleeps until
// the last command has ended. On return OpenCL has no more use for the words.
func complete(q queue, words []uint32, enqueue func(last *event) error) error {
	last := commands.Get().(*command)
	defer commands.Put(last)
	last.pinned.Pin(&words[0])
	defer last.pinned.Unpin()

	err := enqueue(&last.event)
	if err == nil {
		defer cl.releaseEvent(last.event)
		err = last.await(q)
	}
	if err != nil {
		cl.finish(q) // An earlier command may still be reading the words.
	}
	return err
}

// await sleeps until the command has ended, and its writes are visible to the host
// and to every queue.
func (c *command) await(q queue) error {
	// Asking for an event's state does not submit its command.
	if err := cl.flush(q).of("clFlush"); err != nil {
		return err
	}
	for ; ; time.Sleep(pollInterval) {
		const executionStatus query = 0x11d3
		if err := cl.getEventInfo(c.event, executionStatus, unsafe.Sizeof(c.state), &c.state, nil).of("clGetEventInfo"); err != nil {
			return err
		}
		switch {
		case c.state < success:
			return c.state.of("a queued command")
		case c.state == success:
			// The specification makes memory consistent only at a synchronization point.
			// clGetEventInfo is not such a point. clWaitForEvents is, and now returns at once.
			return cl.waitForEvents(1, &c.event).of("clWaitForEvents")
		}
	}
}
