package settings

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/lodeminer/lode/work"
)

const maxThreads = 4096

// Check refuses values that cannot work, as far as that shows without knowing the backends.
func (s Settings) Check() error {
	for _, m := range s.Miners {
		if err := cmp.Or(m.CheckThreads(), m.checkHeat(m.Devices)); err != nil {
			return err
		}
	}
	_, badTag := work.NewCoin(s.Tag, "")
	return cmp.Or(s.CheckPriority(), Wrong("tag", badTag), s.checkHook())
}

// CheckThreads refuses a number of threads that is out of range.
func (t Tuning) CheckThreads() error {
	if t.Threads < 0 || t.Threads > maxThreads {
		return Wrong("threads", fmt.Errorf("--threads %d: use 1 to %d, or 0 for one on each processor", t.Threads, maxThreads))
	}
	return nil
}

// CheckPriority refuses a priority that is out of range.
func (s Scheduling) CheckPriority() error {
	if s.CPUPriority < 0 || s.CPUPriority > 5 {
		return Wrong("cpu-priority", fmt.Errorf("--cpu-priority %d: use 0 (idle) to 5 (highest); 2 is normal", s.CPUPriority))
	}
	return nil
}

// checkHeat refuses limits with which a card could never mine, and lists
// that disagree with each other or with the devices that are named.
func (h Heat) checkHeat(devices List) error {
	cards := len(slices.DeleteFunc(slices.Clone(devices), func(id string) bool { return strings.HasPrefix(id, "cpu") }))
	if len(devices) == 0 || slices.Contains(devices, "all") {
		cards = h.Cards()
	}
	for i, list := range []Temperatures{h.Tstop, h.Tstart, h.TstopMemory} {
		if flag := []string{"tstop", "tstart", "tstop-memory"}[i]; len(list) > 1 && len(list) != cards {
			return Wrong(flag, fmt.Errorf("--%s has %d values for %d cards: give one for all, or one for each", flag, len(list), cards))
		}
	}
	for card := range h.Cards() {
		stop, start := h.Tstop.Of(card), h.Tstart.Of(card)
		if exempt := stop == 0 && len(h.Tstop) > 1; start > 0 && start >= stop && !exempt {
			return Wrong("tstart", errors.New("--tstart needs a --tstop above it, as in --tstop 80 --tstart 70"))
		}
	}
	return nil
}

func (h Hooks) checkHook() error {
	if h.Hook == "" {
		return nil
	}
	if h.HookTimeout == 0 {
		return Wrong("hook-timeout", errors.New("--hook-timeout must be more than 0"))
	}
	if _, err := exec.LookPath(h.Hook); err != nil {
		return Wrong("hook", fmt.Errorf("--hook takes the path of a program, with no arguments: %w", err))
	}
	return nil
}

// OneOf lists the choices for a message.
func OneOf(names []string) string {
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " or " + names[last]
	}
	return strings.Join(names, "")
}
