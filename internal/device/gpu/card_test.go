package gpu

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

func TestCardsAreNumberedInPCIOrder(t *testing.T) {
	var cards []*Card
	for _, pci := range []string{"", PCIAddress(0, 0xa, 0), PCIAddress(1, 0, 0), PCIAddress(0, 9, 0)} {
		cards = append(cards, &Card{About: backends.Info{Backend: "x", PCI: pci}})
	}
	var got []string
	for _, device := range Number(cards) {
		got = append(got, device.Info().ID+" "+device.Info().PCI)
	}
	if want := []string{"x0 0000:09:00.0", "x1 0000:0a:00.0", "x2 0001:00:00.0", "x3 "}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestACardGetsOnlyTheKernelsThatSuitIt(t *testing.T) {
	spec := &kernels.Spec{GPU: []kernels.GPUKernel{
		{Name: "wide", Threads: 512}, {Name: "roomy", SharedBytes: 64 << 10}, {Name: "new", Capability: 90},
		{Name: "doubles", FastDoubles: true}, {Name: "fits", Threads: 256, SharedBytes: 48 << 10, Capability: 86},
	}}
	card := &Card{Traits: Traits{MaxThreads: 256, SharedBytes: 48 << 10, Capability: 86}}
	if got := card.Kernels(spec); !slices.Equal(got, []string{"fits"}) {
		t.Errorf("got %q", got)
	}
	if _, err := card.Open(spec, backends.Options{Kernel: "new"}); !errors.Is(err, backends.ErrUnfit) || !strings.Contains(err.Error(), "it has fits") {
		t.Errorf("got %v", err)
	}
}

func TestSourceKeepsLineNumbers(t *testing.T) {
	files := fstest.MapFS{"gpu/a.cu": {Data: []byte("one\n#include \"b.h\"\nthree")}, "gpu/b.h": {Data: []byte("inner")}}
	got, err := Source(kernels.GPUKernel{Files: files, Source: "gpu/a.cu", Threads: 64, Defines: map[string]int64{"X": -1}})
	want := "#define THREADS 64\n#define X -1\n#line 1 \"a.cu\"\none\n#line 1 \"b.h\"\ninner\n#line 3 \"a.cu\"\nthree\n"
	if err != nil || !strings.HasSuffix(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

// A deadCard takes every call and computes nothing.
type deadCard struct{ Driver }

func (deadCard) Allocate(uint64) (Buffer, error)      { return 1, nil }
func (deadCard) Free(Buffer) error                    { return nil }
func (deadCard) Write(Buffer, uint64, []uint32) error { return nil }
func (deadCard) Read(Buffer, uint64, []uint32) error  { return nil }
func (deadCard) Run(Launch) error                     { return nil }

func openDeadCard(t *testing.T, options backends.Options) backends.Engine {
	card := &Card{
		About:  backends.Info{Memory: 1 << 30},
		Traits: Traits{Units: 1, MaxThreads: 1, MaxBuffer: 1 << 30},
		Load:   func(kernels.GPUKernel) (Driver, error) { return deadCard{}, nil },
	}
	engine, err := card.Open(&kernels.Spec{
		GPU:      []kernels.GPUKernel{{Threads: 1, Blocks: 1, Chunk: 96, Constants: func(kernels.Puzzle) []uint32 { return nil }}},
		Datasets: &kernels.Datasets{Item: func(*kernels.Dataset, uint32) kernels.Item { return kernels.Item{1} }},
	}, options)
	if err != nil {
		t.Fatal(err)
	}
	return engine
}

func TestACardThatComputesNothingIsCaught(t *testing.T) {
	engine := openDeadCard(t, backends.Options{})
	if _, searched, err := engine.Lanes()[0].Search(t.Context(), kernels.Puzzle{}, work.Range{Count: 10}, nil); err == nil || searched != 0 {
		t.Errorf("searched %d, with error %v", searched, err)
	}
	err := engine.Load(t.Context(), &kernels.Dataset{Cache: make([]kernels.Item, 1), Items: 64}, func(float64) {})
	if err == nil || !strings.Contains(err.Error(), "overclocked") {
		t.Errorf("a wrong dataset gave %v", err)
	}
}

func TestIntensityFixesTheLaunch(t *testing.T) {
	for intensity, want := range map[float64]uint64{1: 96, 10: 960, 10.5: 1440, 40: maxLaunch / 96 * 96} {
		if got := openDeadCard(t, backends.Options{Intensity: intensity}).Lanes()[0].Appetite(); got != want {
			t.Errorf("intensity %v gives %d nonces", intensity, got)
		}
	}
}
