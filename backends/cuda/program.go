package cuda

import (
	"cmp"
	"io/fs"

	"github.com/lodeminer/lode/internal/device/gpu"
	"github.com/lodeminer/lode/kernels"
)

// A program is a kernel's PTX, loaded once for each stream: the job is a
// variable of the module, and two launches in flight have different jobs.
type program struct {
	driver    *driver
	kernel    kernels.GPUKernel
	instances []instance // by stream
}

type instance struct {
	module module
	job    gpu.Buffer // the address of constant_job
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
	for stream := range gpu.Streams {
		m, err := loadModule(ptx)
		if err != nil {
			return err
		}
		p.instances = append(p.instances, instance{module: m})
		if p.instances[stream].job, err = getGlobal(m, "constant_job"); err != nil {
			return err
		}
		// The driver loads a function at its first use, which waits for the launches in flight.
		if _, err := getFunction(m, "search", p.kernel.SharedBytes); err != nil {
			return err
		}
	}
	return nil
}

func (p *program) Run(stream int, launch gpu.Launch) error {
	own, s := p.instances[stream], p.driver.launches[stream]
	return p.driver.within(func() error {
		entry, err := getFunction(own.module, launch.Entry, p.kernel.SharedBytes)
		if err != nil {
			return err
		}
		if err := copyToCard(own.job, launch.Job, s); err != nil {
			return err
		}
		arguments := append([]gpu.Buffer{launch.Output}, launch.Inputs[:]...)
		if err := launchKernel(entry, launch.Blocks, p.kernel.Threads, p.kernel.SharedBytes, s, arguments); err != nil {
			return err
		}
		return awaitStream(s)
	})
}

func (p *program) Close() error {
	return p.driver.within(func() (err error) {
		for _, own := range p.instances {
			err = cmp.Or(err, unloadModule(own.module))
		}
		return err
	})
}
