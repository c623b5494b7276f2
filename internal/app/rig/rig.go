// Package rig finds a machine's devices and picks those that the operator
// asked for.
package rig

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/app/config"
)

// Auto is the backend that stands for every card, or else the processor.
const Auto = "auto"

// Backends lists them in order of preference. The last is the processor's.
type Backends []backends.Backend

// Names returns the name of each.
func (all Backends) Names() (names []string) {
	for _, backend := range all {
		names = append(names, backend.Name)
	}
	return names
}

// Processor returns the backend that every machine has.
func (all Backends) Processor() backends.Backend { return all[len(all)-1] }

// Check refuses names that are not those of backends.
func (all Backends) Check(names []string) error {
	known := append([]string{Auto}, all.Names()...)
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("unknown backend %q: use %s, or a list of them", name, config.OneOf(known))
		}
	}
	return nil
}

// A Rig is the devices that some backends offer, each once: the cards in PCI
// order, and then any processor.
type Rig struct {
	Devices []backends.Device
	NoCards bool // Auto had to take the processor
}

// Find returns the devices of the named backends, or of Auto if there are no
// names. Where two reach the same card, the one named first has it.
func (all Backends) Find(names []string) (*Rig, error) {
	r := new(Rig)
	if err := all.Check(names); err != nil {
		return nil, err
	}
	if len(names) == 0 {
		names = []string{Auto}
	}
	for _, name := range names {
		i := slices.Index(all.Names(), name)
		var err error
		if i < 0 {
			err = r.addAuto(all)
		} else {
			err = r.addBackend(all[i])
		}
		if err != nil {
			return nil, fmt.Errorf("--backend %s: %w", name, err)
		}
	}
	slices.SortStableFunc(r.Devices, func(a, b backends.Device) int { return cmp.Compare(rank(a), rank(b)) })
	return r, nil
}

// rank sorts as text: PCI addresses, then cards that have none, then the rest.
func rank(device backends.Device) string {
	if info := device.Info(); info.GPU {
		return cmp.Or(info.PCI, "y")
	}
	return "z"
}

func (r *Rig) addAuto(all Backends) error {
	for _, backend := range all[:len(all)-1] {
		if backend.NoCards != nil && backend.NoCards() {
			continue
		}
		devices, _ := backend.Devices() // most machines lack one driver or the other
		r.add(cards(devices))
	}
	if len(cards(r.Devices)) > 0 {
		return nil
	}
	r.NoCards = true
	return r.addBackend(all.Processor())
}

// addBackend takes a backend's cards, or its first device if it has no card.
func (r *Rig) addBackend(backend backends.Backend) error {
	devices, err := backend.Devices()
	switch {
	case err != nil:
		return err
	case len(cards(devices)) > 0:
		r.add(cards(devices))
	default:
		r.add(devices[:1])
	}
	return nil
}

func (r *Rig) add(devices []backends.Device) {
	for _, device := range devices {
		if !slices.ContainsFunc(r.Devices, func(had backends.Device) bool { return same(had.Info(), device.Info()) }) {
			r.Devices = append(r.Devices, device)
		}
	}
}

// same reports whether two devices are one. If a driver gives no address, a
// like model under another backend is taken to be the same card.
func same(a, b backends.Info) bool {
	switch {
	case a.Backend == b.Backend:
		return a.ID == b.ID
	case a.PCI != "" && b.PCI != "":
		return a.PCI == b.PCI
	}
	return a.GPU && b.GPU && a.Model == b.Model
}

func cards(devices []backends.Device) []backends.Device {
	return slices.DeleteFunc(slices.Clone(devices), func(d backends.Device) bool { return !d.Info().GPU })
}

// String names the devices.
func (r *Rig) String() string {
	var names []string
	for _, device := range r.Devices {
		info := device.Info()
		names = append(names, fmt.Sprintf("%s (%s)", info.ID, info.Model))
	}
	return strings.Join(names, ", ")
}
