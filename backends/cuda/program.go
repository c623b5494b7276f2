package cuda

import (
	"cmp"
	"io/fs"
	"unsafe"

	"github.com/lodeminer/lode/internal/device/gpu"
	"github.com/lodeminer/lode/kernels"
)

// A program is a kernel's PTX, loaded once for each stream that runs it: the job is a
// variable of the module, and two launches in flight have different jobs.
type program struct {
	driver    *driver
	kernel    kernels.GPUKernel
	ptx       string
	instances [gpu.AllStreams]*instance // nil until loaded
}

// An instance is the copy of a program that one stream runs.
type instance struct {
	module  module
	job     gpu.Buffer          // the address of constant_job
	entries map[string]function // the entry points that have been looked up, by name

	// CUDA takes a launch's arguments as an array of their addresses. Both arrays are
	// kept here, so that a launch allocates nothing.
	arguments [1 + gpu.MaxInputs]gpu.Buffer
	addresses [1 + gpu.MaxInputs]unsafe.Pointer
}

func newInstance(m module) *instance {
	in := &instance{module: m, entries: make(map[string]function)}
	for i := range in.arguments {
		in.addresses[i] = unsafe.Pointer(&in.arguments[i])
	}
	return in
}

func (in *instance) entry(name string, sharedBytes int) (f function, err error) {
	f, known := in.entries[name]
	if !known {
		if f, err = getFunction(in.module, name, sharedBytes); err == nil {
			in.entries[name] = f
		}
	}
	return f, err
}

func (d *driver) Load(kernel kernels.GPUKernel) (gpu.Program, error) {
	ptx, err := fs.ReadFile(kernel.Files, gpu.PTXPath(kernel))
	if err != nil {
		return nil, err
	}
	p := &program{driver: d, kernel: kernel, ptx: string(ptx)}
	if err := d.within(p.load); err != nil {
		return nil, cmp.Or(err, p.Close())
	}
	return p, nil
}

// load readies the ordinary streams. Few programs ever run on the urgent stream.
func (p *program) load() error {
	for stream := range gpu.Streams {
		in, err := p.instance(stream)
		if err != nil {
			return err
		}
		// CUDA loads a function when it is first looked up, and waits for the launches in
		// flight to do so. Looking it up now spares the first search that wait.
		if _, err := in.entry("search", p.kernel.SharedBytes); err != nil {
			return err
		}
	}
	return nil
}

// instance returns a stream's copy of the program, which it loads the first time.
func (p *program) instance(stream int) (*instance, error) {
	if in := p.instances[stream]; in != nil {
		return in, nil
	}
	m, err := loadModule(p.ptx)
	if err != nil {
		return nil, err
	}
	in := newInstance(m)
	if in.job, err = getGlobal(m, "constant_job"); err != nil {
		return nil, cmp.Or(err, unloadModule(m))
	}
	p.instances[stream] = in
	return in, nil
}

func (p *program) Run(stream int, launch gpu.Launch) error {
	s := p.driver.launches[stream]
	return p.driver.within(func() error {
		in, err := p.instance(stream)
		if err != nil {
			return err
		}
		in.arguments[0] = launch.Output
		copy(in.arguments[1:], launch.Inputs[:])
		if launch.Entry == "search" {
			p.driver.fetch(p.kernel.FetchBytes)
		}
		entry, err := in.entry(launch.Entry, p.kernel.SharedBytes)
		if err != nil {
			return err
		}
		if err := copyToCard(in.job, launch.Job, s); err != nil {
			return err
		}
		if err := launchKernel(entry, launch.Blocks, p.kernel.Threads, p.kernel.SharedBytes, s, in.addresses[:]); err != nil {
			return err
		}
		return awaitStream(s)
	})
}

func (p *program) Close() error {
	return p.driver.within(func() (err error) {
		for _, in := range p.instances {
			if in != nil {
				err = cmp.Or(err, unloadModule(in.module))
			}
		}
		return err
	})
}
