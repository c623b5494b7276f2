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
	// entries are by stream and name. Streams cannot share an entry, since it holds
	// its arguments, and setting those is not safe for concurrent use.
	entries [gpu.AllStreams]map[string]entry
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
		// Limiting the registers lets a multiprocessor hold as many blocks as the kernel counts on.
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
	s := &p.driver.streams[stream]
	if err := s.setArguments(e, launch); err != nil {
		return err
	}
	s.local, s.global = uintptr(p.threads), uintptr(p.threads*launch.Blocks)
	return complete(s.queue, launch.Job, func(ended *event) error {
		if err := cl.enqueueWriteBuffer(s.queue, s.job, 0, 0, 4*uintptr(len(launch.Job)), &launch.Job[0], 0, nil, nil).of("clEnqueueWriteBuffer"); err != nil {
			return err
		}
		return cl.enqueueNDRangeKernel(s.queue, e, 1, nil, &s.global, &s.local, 0, nil, ended).of("clEnqueueNDRangeKernel")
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

// opaqueOne is every entry point's first argument: OPAQUE_ONE in device.h.
var opaqueOne uint32 = 1

func (s *stream) setArguments(e entry, launch gpu.Launch) error {
	s.buffers[0], s.buffers[1] = s.job, launch.Output
	copy(s.buffers[2:], launch.Inputs[:])
	err := setArgument(e, 0, &opaqueOne)
	for i := range s.buffers {
		err = cmp.Or(err, setArgument(e, 1+i, &s.buffers[i]))
	}
	return err
}

func setArgument[Value uint32 | gpu.Buffer](e entry, index int, value *Value) error {
	return cl.setKernelArg(e, uint32(index), unsafe.Sizeof(*value), unsafe.Pointer(value)).of("clSetKernelArg")
}

func (p *program) Close() (err error) {
	for _, entries := range p.entries {
		for _, e := range entries {
			err = cmp.Or(err, release(cl.releaseKernel, e))
		}
	}
	return cmp.Or(err, release(cl.releaseProgram, p.handle))
}
