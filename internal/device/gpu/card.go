package gpu

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/kernels"
)

// A Card is a [backends.Device] that is reached through a [Driver].
type Card struct {
	About  backends.Info
	Traits Traits
	// Load builds a kernel for the card. A refusal is [backends.ErrUnfit].
	Load func(kernel kernels.GPUKernel) (Driver, error)
}

// Number puts cards in PCI order, as nvidia-smi does, with those that have no
// address last, and names them after their backend and place.
func Number(cards []*Card) []backends.Device {
	slices.SortStableFunc(cards, func(a, b *Card) int {
		return strings.Compare(cmp.Or(a.About.PCI, "~"), cmp.Or(b.About.PCI, "~"))
	})
	devices := make([]backends.Device, len(cards))
	for i, card := range cards {
		card.About.ID = fmt.Sprint(card.About.Backend, i)
		devices[i] = card
	}
	return devices
}

// PCIAddress formats the address of a card's first function.
func PCIAddress(domain, bus, device int) string {
	return fmt.Sprintf("%04x:%02x:%02x.0", domain, bus, device)
}

// Info implements [backends.Device].
func (c *Card) Info() backends.Info { return c.About }

// Kernels implements [backends.Device].
func (c *Card) Kernels(spec *kernels.Spec) []string {
	var names []string
	for _, kernel := range spec.GPU {
		if c.Traits.suit(kernel) {
			names = append(names, kernel.Name)
		}
	}
	return names
}

func (t Traits) suit(kernel kernels.GPUKernel) bool {
	return kernel.Threads <= t.MaxThreads &&
		kernel.SharedBytes <= t.SharedBytes &&
		kernel.Capability <= t.Capability &&
		(t.FastDoubles || !kernel.FastDoubles)
}

// Open implements [backends.Device].
func (c *Card) Open(spec *kernels.Spec, options backends.Options) (backends.Engine, error) {
	chosen := slices.IndexFunc(spec.GPU, func(kernel kernels.GPUKernel) bool {
		return c.Traits.suit(kernel) && cmp.Or(options.Kernel, kernel.Name) == kernel.Name
	})
	if chosen < 0 {
		return nil, fmt.Errorf("%w: %s has no %s kernel %q; it has %s", backends.ErrUnfit,
			c.About.Model, spec.Name, options.Kernel, cmp.Or(strings.Join(c.Kernels(spec), ", "), "none"))
	}
	driver, err := c.Load(spec.GPU[chosen])
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.About.Model, err)
	}
	return newEngine(c, driver, spec, spec.GPU[chosen], options.Intensity)
}
