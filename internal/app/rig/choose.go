package rig

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/app/config"
	"github.com/lodeminer/lode/kernels"
)

// Choose returns the devices that the operator asked for. If a kernel is named,
// one of them must have it for one of the algorithms.
func (all Backends) Choose(choice config.Choice, specs []*kernels.Spec) (*Rig, error) {
	r, err := all.Find(choice.Backend)
	if err != nil {
		return nil, err
	}
	if err := r.pick(choice.Devices); err != nil {
		return nil, err
	}
	if choice.Kernel == "" {
		return r, nil
	}
	if offered := r.kernels(specs); !slices.Contains(offered, strings.ToLower(choice.Kernel)) {
		return nil, fmt.Errorf("these devices have no kernel %q for the algorithm: use %s", choice.Kernel, config.OneOf(offered))
	}
	return r, nil
}

// pick keeps the devices that are listed by number, ID or PCI address, in the
// order of the list. A list of cards leaves the processor in, since it is only
// beside cards if it was asked for.
func (r *Rig) pick(list []string) error {
	if len(list) == 0 || slices.Contains(list, "all") {
		return nil
	}
	var picked Rig
	for _, item := range list {
		device, err := r.find(item)
		if err != nil {
			return err
		}
		picked.add([]backends.Device{device})
	}
	picked.add(slices.DeleteFunc(r.Devices, func(d backends.Device) bool { return d.Info().GPU }))
	r.Devices = picked.Devices
	return nil
}

func (r *Rig) find(item string) (backends.Device, error) {
	var choices []string
	for i, device := range r.Devices {
		info := device.Info()
		number, err := strconv.Atoi(item)
		byAddress := strings.Contains(item, ":") && strings.HasSuffix(":"+info.PCI, ":"+item)
		if err == nil && number == i || item == info.ID || byAddress {
			return device, nil
		}
		choices = append(choices, fmt.Sprintf("%d (%s, %s)", i, info.ID, info.Model))
	}
	return nil, fmt.Errorf("there is no device %q: use %s; lode devices lists them all", item, config.OneOf(choices))
}

func (r *Rig) kernels(specs []*kernels.Spec) (names []string) {
	for _, device := range r.Devices {
		for _, spec := range specs {
			names = append(names, device.Kernels(spec)...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
