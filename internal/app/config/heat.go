package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// lowestListed is below any limit with which a card mines. A smaller number in a
// list is the fraction of one with a decimal comma, as in 80,5.
const lowestListed = 20

// Temperatures are degrees Celsius, one for all cards or one for each. 0 sets no limit.
type Temperatures []float64

// UnmarshalText replaces the list.
func (t *Temperatures) UnmarshalText(text []byte) error {
	var list Temperatures
	items := strings.Split(string(text), ",")
	for _, item := range items {
		n, ok := number(strings.TrimSpace(item))
		if !ok || n < 0 || len(items) > 1 && n != 0 && n < lowestListed {
			return fmt.Errorf("%q is not a temperature such as 80 or 80.5, nor one for each card, such as 70,75", text)
		}
		list = append(list, n)
	}
	if *t = list; slices.Max(list) == 0 {
		*t = nil
	}
	return nil
}

// MarshalJSON gives a number, unless there are several.
func (t Temperatures) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]float64(t))
}

// Of returns the limit of the card at a place in the list.
func (t Temperatures) Of(card int) float64 {
	if len(t) == 0 {
		return 0
	}
	return t[card%len(t)]
}

// Cards returns how many the limits are given for, or 1 if all have the same.
func (s Safety) Cards() int { return max(1, len(s.Tstop), len(s.Tstart), len(s.TstopMemory)) }

// checkTemperatures refuses limits with which a card could never mine, and lists
// that disagree with each other or with the devices that are named.
func (s Safety) checkTemperatures(devices List) error {
	cards := len(slices.DeleteFunc(slices.Clone(devices), func(id string) bool { return strings.HasPrefix(id, "cpu") }))
	if len(devices) == 0 || slices.Contains(devices, "all") {
		cards = s.Cards()
	}
	for i, list := range []Temperatures{s.Tstop, s.Tstart, s.TstopMemory} {
		if flag := []string{"tstop", "tstart", "tstop-memory"}[i]; len(list) > 1 && len(list) != cards {
			return Wrong(flag, fmt.Errorf("--%s has %d values for %d cards: give one for all, or one for each", flag, len(list), cards))
		}
	}
	for card := range s.Cards() {
		stop, start := s.Tstop.Of(card), s.Tstart.Of(card)
		if exempt := stop == 0 && len(s.Tstop) > 1; start > 0 && start >= stop && !exempt {
			return Wrong("tstart", errors.New("--tstart needs a --tstop above it, as in --tstop 80 --tstart 70"))
		}
	}
	return nil
}
