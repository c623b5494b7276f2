package rig

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lodeminer/lode/internal/app/config"
)

// This file refuses the settings that are wrong whichever devices are there.

var (
	cardNumber = regexp.MustCompile(`^\d+$`)
	cardID     = regexp.MustCompile(`^([a-z]+)\d+$`)
	pciAddress = regexp.MustCompile(`^([[:xdigit:]]{4,8}:)?[[:xdigit:]]{2}:[[:xdigit:]]{2}\.\d$`)
)

// checkChoice refuses an unknown backend, and an item of -d that could name no
// device of the backends. Any other item that names none is a card that has gone.
func (all Backends) checkChoice(choice config.Choice) error {
	if err := all.Check(choice.Backend); err != nil {
		return err
	}
	for _, item := range choice.Devices {
		if cure := all.cureFor(item, choice.Backend); cure != "" {
			return config.Wrong("devices", fmt.Errorf("there is no device %q: %s; lode devices lists them all", item, cure))
		}
	}
	return nil
}

// cureFor says how to mend an item of -d, or returns "" if it could name a device.
func (all Backends) cureFor(item string, names []string) string {
	processor, id := all.Processor().Name, cardID.FindStringSubmatch(item)
	switch {
	case item == "all", item == processor:
	case all.onlyProcessor(names):
		if item != "0" {
			return fmt.Sprintf("use 0 or %s with --backend %[1]s", processor)
		}
	case cardNumber.MatchString(item), pciAddress.MatchString(item):
	case id == nil || id[1] == processor || !slices.Contains(all.Names(), id[1]):
		return fmt.Sprintf("use a card's number, ID or PCI address, or %s", processor)
	case !uses(names, id[1]):
		return fmt.Sprintf("--backend %s leaves out %s", strings.Join(names, ","), id[1])
	}
	return ""
}

// uses reports whether a list of backends may take the devices of one.
func uses(names []string, backend string) bool {
	return len(names) == 0 || slices.Contains(names, Auto) || slices.Contains(names, backend)
}
