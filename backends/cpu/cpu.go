// Package cpu mines on the host's processor, with the widest instructions that
// both it and the algorithm have.
package cpu

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/host/memory"
	"github.com/lodeminer/lode/kernels"
)

// Backend has one device, which stands for all the processor's threads.
var Backend = backends.Backend{
	Name:    "cpu",
	Devices: func() ([]backends.Device, error) { return []backends.Device{processor{}}, nil },
}

// usableThreads is what the machine and its container allow, read before
// Open raises it.
var usableThreads = runtime.GOMAXPROCS(0)

// spareThreads are scheduler slots for the rest of the miner. Go cannot
// interrupt assembly, so without them a new job could wait for a slot.
const spareThreads = 2

type processor struct{}

func (processor) Info() backends.Info {
	return backends.Info{Backend: "cpu", ID: "cpu", Model: model()}
}

func (processor) Kernels(spec *kernels.Spec) []string {
	var names []string
	for _, kernel := range spec.CPU {
		if kernel.Supported {
			names = append(names, kernel.Name)
		}
	}
	return names
}

func (p processor) Open(spec *kernels.Spec, options backends.Options) (backends.Engine, error) {
	chosen := slices.IndexFunc(spec.CPU, func(kernel kernels.CPUKernel) bool {
		return kernel.Supported && cmp.Or(options.Kernel, kernel.Name) == kernel.Name
	})
	if chosen < 0 {
		return nil, fmt.Errorf("%w: this CPU has no %s kernel %q; it has %s",
			backends.ErrUnfit, spec.Name, options.Kernel, strings.Join(p.Kernels(spec), ", "))
	}
	threads := cmp.Or(options.Threads, usableThreads)
	runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), threads+spareThreads))

	e := &engine{
		kernel: spec.CPU[chosen],
		mode:   options.CPUDataset,
		log:    cmp.Or(options.Log, slog.New(slog.DiscardHandler)),

		available: memory.Available,
	}
	for range threads {
		e.lanes = append(e.lanes, newLane(e))
	}
	return e, nil
}

// model returns the processor's name where the system tells it.
func model() string {
	cpuinfo, _ := os.ReadFile("/proc/cpuinfo")
	for line := range strings.Lines(string(cpuinfo)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == "model name" {
			return strings.TrimSpace(value)
		}
	}
	return runtime.GOARCH + " processor"
}
