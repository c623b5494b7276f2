package fake

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// A Call is one of the calls into a device.
type Call string

// The calls that can be made to fail.
const (
	Open    Call = "open"
	Load    Call = "load"
	Prepare Call = "prepare"
	Search  Call = "search"
	Close   Call = "close"
)

// A Fault is a way to fail.
type Fault string

// The faults. The last four are for searches, and spare the known answer.
const (
	None    Fault = ""
	Error   Fault = "error"
	Unfit   Fault = "unfit"
	Panic   Fault = "panic"
	Hang    Fault = "hang"    // until Release
	Lie     Fault = "lie"     // also report a nonce that is no solution
	Stray   Fault = "stray"   // also report one outside the range
	Stutter Fault = "stutter" // report each solution twice
	Skip    Fault = "skip"    // report nothing
)

// A Device is a [backends.Device] for any algorithm. It hashes with the
// algorithm's definition and then sleeps, so keep its rate to thousands.
type Device struct {
	ID       string
	PCI      string
	CPU      bool
	Rate     float64       // hashes per second, of its two lanes together
	Memory   uint64        // a larger dataset is unfit; 0 for no limit
	LoadTime time.Duration // to build a dataset
	// OnSearch, if not nil, is told what was searched.
	OnSearch func(kernels.Puzzle, work.Range)

	mu     sync.Mutex
	faults map[Call]Fault
	counts map[Call]int
	hung   []chan struct{}
}

// Info implements [backends.Device].
func (d *Device) Info() backends.Info {
	return backends.Info{Backend: "fake", ID: d.ID, Model: "Fake Card", GPU: !d.CPU, PCI: d.PCI, Memory: d.Memory}
}

// Kernels implements [backends.Device].
func (*Device) Kernels(*kernels.Spec) []string { return []string{"fake"} }

// Open implements [backends.Device].
func (d *Device) Open(spec *kernels.Spec, options backends.Options) (backends.Engine, error) {
	if _, err := d.enter(Open); err != nil {
		return nil, err
	}
	return &engine{device: d, spec: spec, running: make(chan struct{}, 1), light: options.CPUDataset == backends.DatasetLight}, nil
}

// Break gives a call a fault from now on, or with [None], mends it.
func (d *Device) Break(call Call, fault Fault) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.faults == nil {
		d.faults = make(map[Call]Fault)
	}
	d.faults[call] = fault
}

// Release mends every call, and lets those that hang return.
func (d *Device) Release() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, hung := range d.hung {
		close(hung)
	}
	d.faults, d.hung = nil, nil
}

// Count returns how many times a call has been made.
func (d *Device) Count(call Call) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.counts[call]
}

// enter counts a call, and acts out its fault if any call could have it.
func (d *Device) enter(call Call) (Fault, error) {
	fault, released := d.note(call)
	switch fault {
	case Error:
		return fault, errors.New("the card fell off the bus")
	case Unfit:
		return fault, fmt.Errorf("%w: the kernel does not build", backends.ErrUnfit)
	case Panic:
		panic("the driver crashed")
	case Hang:
		<-released
	}
	return fault, nil
}

func (d *Device) note(call Call) (_ Fault, released chan struct{}) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.counts == nil {
		d.counts = make(map[Call]int)
	}
	d.counts[call]++
	if d.faults[call] == Hang {
		released = make(chan struct{})
		d.hung = append(d.hung, released)
	}
	return d.faults[call], released
}

func (d *Device) rate() float64 { return cmp.Or(d.Rate, 1000) }
