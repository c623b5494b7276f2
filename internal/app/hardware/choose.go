package hardware

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/app/settings"
	"github.com/lodeminer/lode/kernels"
)

// Choose returns those of the operator's devices that are there: at least one.
// If a kernel is named, one of them must have it for one of the algorithms. An
// error is a [backends.ErrDriver] unless the choice is to blame.
func (all Backends) Choose(choice settings.Choice, specs []*kernels.Spec) (*Selection, error) {
	if err := all.checkChoice(choice); err != nil {
		return nil, err
	}
	s, err := all.Find(choice.Backend)
	if err != nil {
		return nil, err
	}
	if err := s.pick(choice.Devices); err != nil {
		return nil, settings.Wrong("devices", err)
	}
	if len(s.Devices) == 0 && choice.AlwaysRun {
		err = s.addBackend(all.Processor())
	}
	if len(s.Devices) == 0 {
		return nil, cmp.Or(err, s.driverError())
	}
	s.askForKernels(specs)
	// Cards that do not answer list no kernels, which says nothing of the name.
	if offered := s.Kernels(specs...); choice.Kernel != "" && len(offered) > 0 && !slices.Contains(offered, strings.ToLower(choice.Kernel)) {
		return nil, settings.Wrong("kernel", fmt.Errorf("these devices have no kernel %q for the algorithm: use %s", choice.Kernel, settings.OneOf(offered)))
	}
	return s, nil
}

// pick keeps the devices that are listed by number, ID or PCI address, in the
// order of the list. A list of cards leaves the processor in, since it is only
// beside cards if --backend asked for it. A list that names the processor adds it.
func (s *Selection) pick(list []string) error {
	processorName := s.all.Processor().Name
	if slices.Contains(list, processorName) && s.find(processorName) == nil {
		if err := s.addBackend(s.all.Processor()); err != nil {
			return err
		}
	}
	if len(list) == 0 || slices.Contains(list, "all") {
		for _, card := range cards(s.Devices) {
			s.slots = append(s.slots, card.Info().ID)
		}
		if len(list) > 0 {
			s.Skipped = nil
		}
		s.Devices = slices.DeleteFunc(s.Devices, func(d backends.Device) bool { return slices.Contains(s.Skipped, d.Info().ID) })
		return nil
	}

	// With every listed card gone, there is still a device if the processor was asked
	// for, and a broken driver is no fault of the list.
	mayLackAll := len(s.Problems) > 0 || slices.Contains(s.backends, processorName)
	var picked Selection
	for _, item := range list {
		switch device := s.find(item); {
		case device == nil:
			s.slots = appendNew(s.slots, "missing "+item)
			s.report(deviceMissing(item))
		case device.Info().GPU:
			s.slots = appendNew(s.slots, device.Info().ID)
			fallthrough
		default:
			picked.add([]backends.Device{device})
		}
	}
	if len(picked.Devices) == 0 && !mayLackAll {
		return s.noSuchDevice(list[0])
	}
	picked.add(slices.DeleteFunc(s.Devices, func(d backends.Device) bool { return d.Info().GPU }))
	s.Devices, s.Skipped = picked.Devices, nil
	return nil
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// Label returns what -d calls the device with an ID, or "" if there is none.
// Numbers are for cards, so that a card that is gone never leaves its number to a
// processor beside it. A processor has one only as the sole device of the sole backend.
func (s *Selection) Label(id string) string {
	switch i := slices.IndexFunc(s.Devices, func(d backends.Device) bool { return d.Info().ID == id }); {
	case i < 0:
		return ""
	case s.Devices[i].Info().GPU || s.soleProcessor:
		return strconv.Itoa(i)
	}
	return id
}

// find returns nil if no device has that number, ID or address. The name of the
// processor's backend stands for the processor, whichever backend reaches it.
func (s *Selection) find(item string) backends.Device {
	if number, err := strconv.Atoi(item); err == nil {
		item = strconv.Itoa(number)
	}
	address := longDomain.ReplaceAllString(item, "$1")
	for _, device := range s.Devices {
		info := device.Info()
		byAddress := strings.Contains(item, ":") && strings.HasSuffix(":"+info.PCI, ":"+address)
		if item == s.Label(info.ID) || item == info.ID || byAddress || !info.GPU && item == s.all.Processor().Name {
			return device
		}
	}
	return nil
}

// nvidia-smi pads an address's domain to eight digits, where Linux has four.
var longDomain = regexp.MustCompile(`^0{1,4}([[:xdigit:]]{4,}:)`)

func (s *Selection) noSuchDevice(item string) error {
	var choices []string
	for _, device := range s.Devices {
		info := device.Info()
		label, about := s.Label(info.ID), info.Model
		if label != info.ID {
			about = info.ID + ", " + about
		}
		choices = append(choices, label+" ("+about+")")
	}
	if len(choices) == 0 {
		choices = []string{"a number", "an ID", "a PCI address"}
	}
	return fmt.Errorf("there is no device %q: use %s; lode devices lists them all", item, settings.OneOf(choices))
}

// An offer is the key to the kernels that a device has for an algorithm.
type offer struct {
	device string
	spec   *kernels.Spec
}

// askForKernels keeps the devices' answers, so that no later use of the selection
// calls a driver. Only [Backends.Open] has a timeout for a card that hangs.
func (s *Selection) askForKernels(specs []*kernels.Spec) {
	s.offers = make(map[offer][]string)
	for _, device := range s.Devices {
		for _, spec := range specs {
			s.offers[offer{device.Info().ID, spec}] = device.Kernels(spec)
		}
	}
}

// Kernels names all that the devices have for some of the algorithms that they were chosen for.
func (s *Selection) Kernels(specs ...*kernels.Spec) (names []string) {
	for _, device := range s.Devices {
		for _, spec := range specs {
			names = append(names, s.offers[offer{device.Info().ID, spec}]...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
