package opencl

import (
	"cmp"
	"fmt"
	"strings"
	"unsafe"

	"github.com/lodeminer/lode/internal/device/dynlib"
	"github.com/lodeminer/lode/internal/device/gpu"
	"github.com/lodeminer/lode/kernels"
)

// A program is a kernel's source, built for the card.
type program struct {
	driver  *driver
	handle  programID
	threads int
	// entries are by stream and name. Streams cannot share one, since it holds
	// its arguments, and setting those is not safe for concurrent use.
	entries [gpu.Streams]map[string]entry
}

func (d *driver) Load(kernel kernels.GPUKernel) (gpu.Program, error) {
	defer keepSignalHandlers()()
	source, err := gpu.Source(kernel)
	if err != nil {
		return nil, err
	}
	p := &program{driver: d, threads: kernel.Threads}
	for stream := range p.entries {
		p.entries[stream] = make(map[string]entry)
	}
	var s status
	start, length := unsafe.StringData(source), uintptr(len(source))
	if p.handle = cl.createProgramWithSource(d.context, 1, &start, &length, &s); s != success {
		return nil, s.of("clCreateProgramWithSource")
	}
	if err := cl.buildProgram(p.handle, 1, &d.device, buildOptions(d.card, kernel), 0, 0).of("clBuildProgram"); err != nil {
		return nil, cmp.Or(fmt.Errorf("%w: %s", err, p.buildLog()), p.Close())
	}
	return p, nil
}

func buildOptions(card *gpu.Card, kernel kernels.GPUKernel) string {
	options := fmt.Sprint("-w -DCAPABILITY=", card.Traits.Capability)
	switch {
	case !card.About.GPU:
		options += " -DON_PROCESSOR"
	case card.Traits.Capability != 0:
		// So that as many blocks fit a multiprocessor as the kernel counts on.
		const registers, allottedBy = 1 << 16, 8
		options += fmt.Sprint(" -cl-nv-maxrregcount=", min(registers/(kernel.Threads*kernel.Blocks), 255)/allottedBy*allottedBy)
	}
	return options
}

func (p *program) buildLog() string {
	const buildLog query = 0x1183
	var size uintptr
	cl.getProgramBuildInfo(p.handle, p.driver.device, buildLog, 0, nil, &size)
	log := make([]byte, size+1)
	cl.getProgramBuildInfo(p.handle, p.driver.device, buildLog, size, &log[0], nil)
	return strings.TrimSpace(dynlib.String(&log[0]))
}

func (p *program) Run(stream int, launch gpu.Launch) error {
	e, err := p.entry(stream, launch.Entry)
	if err != nil {
		return err
	}
	own := p.driver.streams[stream]
	err = setArgument(e, 0, uint32(1)) // OPAQUE_ONE in device.h
	for i, buffer := range append([]gpu.Buffer{own.job, launch.Output}, launch.Inputs[:]...) {
		err = cmp.Or(err, setArgument(e, 1+i, buffer))
	}
	if err != nil {
		return err
	}
	return complete(own.queue, launch.Job, func() (ended event, err error) {
		if s := cl.enqueueWriteBuffer(own.queue, own.job, 0, 0, 4*uintptr(len(launch.Job)), &launch.Job[0], 0, nil, nil); s != success {
			return 0, s.of("clEnqueueWriteBuffer")
		}
		local := uintptr(p.threads)
		global := local * uintptr(launch.Blocks)
		err = cl.enqueueNDRangeKernel(own.queue, e, 1, nil, &global, &local, 0, nil, &ended).of("clEnqueueNDRangeKernel")
		return ended, err
	})
}

func (p *program) entry(stream int, name string) (entry, error) {
	e, known := p.entries[stream][name]
	if !known {
		var s status
		if e = cl.createKernel(p.handle, name, &s); s != success {
			return 0, s.of("clCreateKernel")
		}
		p.entries[stream][name] = e
	}
	return e, nil
}

func setArgument[Value uint32 | gpu.Buffer](e entry, index int, value Value) error {
	return cl.setKernelArg(e, uint32(index), unsafe.Sizeof(value), unsafe.Pointer(&value)).of("clSetKernelArg")
}

func (p *program) Close() (err error) {
	for _, entries := range p.entries {
		for _, e := range entries {
			err = cmp.Or(err, release(cl.releaseKernel, e))
		}
	}
	return cmp.Or(err, release(cl.releaseProgram, p.handle))
}
