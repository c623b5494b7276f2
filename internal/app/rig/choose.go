package rig

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/app/config"
	"github.com/lodeminer/lode/kernels"
)

// Choose returns those of the operator's devices that are there: at least one.
// If a kernel is named, one of them must have it for one of the algorithms. An
// error is a [fault.ErrDriver] unless the choice is to blame.
func (all Backends) Choose(choice config.Choice, specs []*kernels.Spec) (*Rig, error) {
	if err := all.checkChoice(choice); err != nil {
		return nil, err
	}
	r, err := all.Find(choice.Backend)
	if err != nil {
		return nil, err
	}
	if err := r.pick(choice.Devices); err != nil {
		return nil, config.Wrong("devices", err)
	}
	if len(r.Devices) == 0 && choice.AlwaysRun {
		err = r.addBackend(all.Processor())
	}
	if len(r.Devices) == 0 {
		return nil, cmp.Or(err, r.driverError())
	}
	// Cards that do not answer list no kernels, which says nothing of the name.
	if offered := r.Kernels(specs...); choice.Kernel != "" && len(offered) > 0 && !slices.Contains(offered, strings.ToLower(choice.Kernel)) {
		return nil, config.Wrong("kernel", fmt.Errorf("these devices have no kernel %q for the algorithm: use %s", choice.Kernel, config.OneOf(offered)))
	}
	return r, nil
}

// pick keeps the devices that are listed by number, ID or PCI address, in the
// order of the list. A list of cards leaves the processor in, since it is only
// beside cards if it was asked for. A list that names the processor asks for it.
func (r *Rig) pick(list []string) error {
	processorName := r.all.Processor().Name
	if slices.Contains(list, processorName) && r.find(processorName) == nil {
		if err := r.addBackend(r.all.Processor()); err != nil {
			return err
		}
	}
	if len(list) == 0 || slices.Contains(list, "all") {
		for _, card := range cards(r.Devices) {
			r.slots = append(r.slots, card.Info().ID)
		}
		if len(list) > 0 {
			r.Skipped = nil
		}
		r.Devices = slices.DeleteFunc(r.Devices, func(d backends.Device) bool { return slices.Contains(r.Skipped, d.Info().ID) })
		return nil
	}

	// With every listed card gone, there is still a rig if the processor was asked
	// for, and a broken driver is no fault of the list.
	mayLackAll := len(r.Problems) > 0 || slices.Contains(r.backends, processorName)
	var picked Rig
	for _, item := range list {
		switch device := r.find(item); {
		case device == nil:
			r.slots = appendNew(r.slots, "missing "+item)
			r.report(deviceMissing(item))
		case device.Info().GPU:
			r.slots = appendNew(r.slots, device.Info().ID)
			fallthrough
		default:
			picked.add([]backends.Device{device})
		}
	}
	if len(picked.Devices) == 0 && !mayLackAll {
		return r.noSuchDevice(list[0])
	}
	picked.add(slices.DeleteFunc(r.Devices, func(d backends.Device) bool { return d.Info().GPU }))
	r.Devices, r.Skipped = picked.Devices, nil
	return nil
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// Label returns what -d calls the rig's device with an ID, or "" if there is none.
// Numbers are for cards, so that a card that is gone never leaves its number to a
// processor beside it. A processor has one only as the sole device of the sole backend.
func (r *Rig) Label(id string) string {
	switch i := slices.IndexFunc(r.Devices, func(d backends.Device) bool { return d.Info().ID == id }); {
	case i < 0:
		return ""
	case r.Devices[i].Info().GPU || r.soleProcessor:
		return strconv.Itoa(i)
	}
	return id
}

// find returns nil if no device has that number, ID or address. The name of the
// processor's backend stands for the processor, whichever backend reaches it.
func (r *Rig) find(item string) backends.Device {
	if number, err := strconv.Atoi(item); err == nil {
		item = strconv.Itoa(number)
	}
	address := longDomain.ReplaceAllString(item, "$1")
	for _, device := range r.Devices {
		info := device.Info()
		byAddress := strings.Contains(item, ":") && strings.HasSuffix(":"+info.PCI, ":"+address)
		if item == r.Label(info.ID) || item == info.ID || byAddress || !info.GPU && item == r.all.Processor().Name {
			return device
		}
	}
	return nil
}

// nvidia-smi pads an address's domain to eight digits, where Linux has four.
var longDomain = regexp.MustCompile(`^0{1,4}([[:xdigit:]]{4,}:)`)

func (r *Rig) noSuchDevice(item string) error {
	var choices []string
	for _, device := range r.Devices {
		info := device.Info()
		label, about := r.Label(info.ID), info.Model
		if label != info.ID {
			about = info.ID + ", " + about
		}
		choices = append(choices, label+" ("+about+")")
	}
	if len(choices) == 0 {
		choices = []string{"a number", "an ID", "a PCI address"}
	}
	return fmt.Errorf("there is no device %q: use %s; lode devices lists them all", item, config.OneOf(choices))
}

// Kernels names all that the devices have for the algorithms.
func (r *Rig) Kernels(specs ...*kernels.Spec) (names []string) {
	for _, device := range r.Devices {
		for _, spec := range specs {
			names = append(names, device.Kernels(spec)...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
