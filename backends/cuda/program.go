package cuda

import (
	"cmp"
	"io/fs"
	"unsafe"

	"github.com/lodeminer/lode/internal/device/gpu"
	"github.com/lodeminer/lode/kernels"
)

// A program is a kernel's PTX, loaded once for each stream: the job is a
// variable of the module, and two launches in flight have different jobs.
type program struct {
	driver    *driver
	kernel    kernels.GPUKernel
	instances []*instance // by stream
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
	p := &program{driver: d, kernel: kernel}
	if err := d.within(func() error { return p.load(string(ptx)) }); err != nil {
		return nil, cmp.Or(err, p.Close())
	}
	return p, nil
}

func (p *program) load(ptx string) error {
	for range gpu.Streams {
		m, err := loadModule(ptx)
		if err != nil {
			return err
		}
		in := newInstance(m)
		p.instances = append(p.instances, in)
		if in.job, err = getGlobal(m, "constant_job"); err != nil {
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

func (p *program) Run(stream int, launch gpu.Launch) error {
	in, s := p.instances[stream], p.driver.launches[stream]
	in.arguments[0] = launch.Output
	copy(in.arguments[1:], launch.Inputs[:])
	return p.driver.within(func() error {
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
			err = cmp.Or(err, unloadModule(in.module))
		}
		return err
	})
}
