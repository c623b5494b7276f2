package gpu

import (
	"bytes"
	"log/slog"
	"sync"
	"testing"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

const itemWords = uint32(len(kernels.Item{}))

// A fakeDriver is a card in the host's memory. Its programs fill and verify a
// made-up dataset, and search without finding anything.
type fakeDriver struct {
	total, taken uint64 // bytes; taken is another program's
	hidesFree    bool   // as NVIDIA's OpenCL does
	spills       bool   // never refuses an allocation, as on Windows
	dead         bool   // computes nothing
	// afterFill may corrupt the items of a launch, and afterUpload a cache.
	afterFill   func(first uint32, items []uint32)
	afterUpload func(cache []uint32)

	mu      sync.Mutex // for the timer that frees a spare
	buffers map[Buffer][]uint32
	last    Buffer
	filled  int      // items
	loads   []string // of kernels
	loaded  int      // programs
	lastRun string   // the kernel's name
	closed  bool
}

// madeUp has three kernels, of which one does not load.
var madeUp = &kernels.Spec{
	Name: "made-up",
	GPU:  []kernels.GPUKernel{madeUpKernel("refused"), madeUpKernel("first"), madeUpKernel("second")},
	Datasets: &kernels.Datasets{Item: func(d *kernels.Dataset, index uint32) kernels.Item {
		return kernels.Item{d.Cache[index%cacheRows][0], index}
	}},
}

const cacheRows = 4096

func madeUpKernel(name string) kernels.GPUKernel {
	constants := func(kernels.Puzzle) []uint32 { return []uint32{uint32(len(name))} }
	return kernels.GPUKernel{Name: name, Threads: 64, Blocks: 1, Chunk: 96, Constants: constants}
}

// epoch returns a dataset of 2 MiB, with a cache of a quarter of one.
func epoch(n uint32) *kernels.Dataset {
	d := &kernels.Dataset{Epoch: work.Epoch{Number: int(n)}, Cache: make([]kernels.Item, cacheRows), Items: 1 << 15}
	for i := range d.Cache {
		d.Cache[i][0] = n + 1
	}
	return d
}

// open returns an engine on the driver, whose datasets take three buffers, and its log.
func (d *fakeDriver) open(t *testing.T, options backends.Options) (*engine, *bytes.Buffer) {
	t.Helper()
	d.buffers = make(map[Buffer][]uint32)
	card := &Card{
		About:   backends.Info{Memory: d.total},
		Traits:  Traits{Units: 1, MaxThreads: 64, MaxBuffer: 900 << 10},
		Connect: func() (Driver, error) { return d, nil },
	}
	log := new(bytes.Buffer)
	options.Log = slog.New(slog.NewTextHandler(log, nil))
	opened, err := card.Open(madeUp, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := opened.Close(); err != nil || d.used() != 0 || d.loaded != 0 || !d.closed {
			t.Errorf("Close returned %v, and left %d bytes and %d programs", err, d.used(), d.loaded)
		}
	})
	return opened.(*engine), log
}

func (d *fakeDriver) used() (bytes uint64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, words := range d.buffers {
		bytes += 4 * uint64(len(words))
	}
	return bytes
}

func (d *fakeDriver) free() uint64 { return d.total - min(d.taken+d.used(), d.total) }

func (d *fakeDriver) FreeMemory() (uint64, error) {
	if d.hidesFree {
		return Unknown, nil
	}
	return d.free(), nil
}

func (d *fakeDriver) Allocate(bytes uint64) (Buffer, error) {
	if bytes > d.free() && !d.spills {
		return 0, OutOfMemory("Allocate")
	}
	d.last++
	d.buffers[d.last] = make([]uint32, bytes/4)
	return d.last, nil
}

func (d *fakeDriver) Free(buffer Buffer) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.buffers[buffer] == nil {
		panic("a buffer was freed twice")
	}
	delete(d.buffers, buffer)
	return nil
}

func (d *fakeDriver) Write(buffer Buffer, offset uint64, words []uint32) error {
	copy(d.buffers[buffer][offset/4:][:len(words)], words)
	if len(words) == int(cacheRows*itemWords) && d.afterUpload != nil {
		d.afterUpload(d.buffers[buffer])
	}
	return nil
}

func (d *fakeDriver) Read(buffer Buffer, offset uint64, words []uint32) error {
	copy(words, d.buffers[buffer][offset/4:][:len(words)])
	return nil
}

func (d *fakeDriver) Close() error {
	d.closed = true
	return nil
}

func (d *fakeDriver) Load(kernel kernels.GPUKernel) (Program, error) {
	if kernel.Name == "refused" {
		return nil, backends.ErrUnfit
	}
	d.loads, d.loaded = append(d.loads, kernel.Name), d.loaded+1
	return fakeProgram{d, kernel.Name}, nil
}

type fakeProgram struct {
	*fakeDriver
	name string
}

func (p fakeProgram) Close() error {
	p.loaded--
	return nil
}

func (p fakeProgram) Run(_ int, launch Launch) error {
	if p.lastRun = p.name; launch.Job[8] != uint32(len(p.name)) {
		panic("a launch has another kernel's constants")
	}
	base, lead, count, chunks := launch.Job[0], launch.Job[2], launch.Job[3], launch.Job[4]
	output, cache := p.buffers[launch.Output], p.buffers[launch.Inputs[0]]
	compute := func(offset uint32) kernels.Item {
		return kernels.Item{cache[(base+offset)%cacheRows*itemWords], base + offset}
	}
	switch {
	case p.dead:
	case launch.Entry == "search":
		output[claimedWord] = chunks
	case launch.Entry == "fill":
		for offset := lead; offset < lead+count; offset++ {
			*(*kernels.Item)(output[offset*itemWords:]) = compute(offset)
		}
		if p.filled += int(count); p.afterFill != nil {
			p.afterFill(base+lead, output[lead*itemWords:][:count*itemWords])
		}
	case launch.Entry == "verify":
		for offset := lead; offset < lead+count; offset++ {
			if kernels.Item(p.buffers[launch.Inputs[1]][offset*itemWords:]) == compute(offset) {
				continue
			}
			if output[foundWord]++; output[foundWord] <= slots {
				output[firstSlot+output[foundWord]-1] = offset
			}
		}
	}
	return nil
}
