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
// beside cards if it was asked for.
func (r *Rig) pick(list []string) error {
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

	driverBroken := len(r.Problems) > 0
	var picked Rig
	for _, item := range list {
		device := r.find(item)
		switch {
		case device != nil && device.Info().GPU:
			r.slots = appendNew(r.slots, device.Info().ID)
			fallthrough
		case device != nil:
			picked.add([]backends.Device{device})
		case r.couldBeCard(item):
			r.slots = appendNew(r.slots, "missing "+item)
			r.report(deviceMissing(item))
		default:
			return r.noSuchDevice(item)
		}
	}
	if len(picked.Devices) == 0 && !driverBroken {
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

// find returns nil if no device has that number, ID or address.
func (r *Rig) find(item string) backends.Device {
	number, err := strconv.Atoi(item)
	address := longDomain.ReplaceAllString(item, "$1")
	for i, device := range r.Devices {
		info := device.Info()
		byAddress := strings.Contains(item, ":") && strings.HasSuffix(":"+info.PCI, ":"+address)
		if err == nil && number == i || item == info.ID || byAddress {
			return device
		}
	}
	return nil
}

var (
	numberOrID = regexp.MustCompile(`^([a-z]*)\d+$`)
	pciAddress = regexp.MustCompile(`^([[:xdigit:]]{4,8}:)?[[:xdigit:]]{2}:[[:xdigit:]]{2}\.\d$`)
	// nvidia-smi pads an address's domain to eight digits, where Linux has four.
	longDomain = regexp.MustCompile(`^0{1,4}([[:xdigit:]]{4,}:)`)
)

// couldBeCard tells the name of a card that has gone from a mistake in typing.
func (r *Rig) couldBeCard(item string) bool {
	if match := numberOrID.FindStringSubmatch(item); match != nil {
		return match[1] == "" || match[1] != r.all.Processor().Name && slices.Contains(r.all.Names(), match[1])
	}
	return pciAddress.MatchString(item)
}

func (r *Rig) noSuchDevice(item string) error {
	var choices []string
	for i, device := range r.Devices {
		choices = append(choices, fmt.Sprintf("%d (%s, %s)", i, device.Info().ID, device.Info().Model))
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
