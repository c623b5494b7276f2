package gpu

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/kernels"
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

func TestACardThatFailsAQueryKeepsItsPlace(t *testing.T) {
	cards := []*Card{{About: backends.Info{PCI: "c"}}, {QueryErr: errors.New("silent")}, {About: backends.Info{PCI: "a"}}}
	var got []string
	for _, device := range Number(cards) {
		got = append(got, device.Info().ID+device.Info().PCI)
	}
	if want := []string{"0a", "1", "2c"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestACardListsEveryKernelThatFitsIt(t *testing.T) {
	spec := &kernels.Spec{GPU: []kernels.GPUKernel{
		{Name: "wide", Threads: 512}, {Name: "roomy", SharedBytes: 64 << 10}, {Name: "new", Capability: 90},
		{Name: "doubles", FastDoubles: true}, {Name: "fits", Threads: 256, SharedBytes: 48 << 10, Capability: 86},
	}}
	card := &Card{Traits: Traits{MaxThreads: 256, SharedBytes: 48 << 10, Capability: 86}}
	if got := card.Kernels(spec); !slices.Equal(got, []string{"fits", "doubles"}) {
		t.Errorf("with slow doubles: %q", got)
	}
	card.Traits.FastDoubles = true
	if got := card.Kernels(spec); !slices.Equal(got, []string{"doubles", "fits"}) {
		t.Errorf("with fast doubles: %q", got)
	}
	if _, err := card.Open(spec, backends.Options{Kernel: "new"}); !errors.Is(err, backends.ErrUnfit) || !strings.Contains(err.Error(), "it has doubles, fits") {
		t.Errorf("got %v", err)
	}
}
