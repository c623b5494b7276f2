package config

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"
)

// This file gathers the list of pools from the sources, each with its own settings.

// A poolEntry is one of a config file's "pools".
type poolEntry struct {
	Pool
	Name     string // for the reader of the file
	Algo     string
	Enabled  bool
	Disabled bool
}

// keysOf returns the flags that set a pool's fields.
func keysOf[P Pool | poolEntry](pool *P) flagSet {
	return flagsOf(kong.Must(pool, append(Decoders(), kong.NoDefaultHelp())...).Model.Node)
}

// poolFlags are those that each pool may have for itself.
var poolFlags = keysOf(new(Pool))

// takePools notes the pools that a source names, in place of any before, gives each
// pool the values that are its own, and returns the other settings.
func (inv *Invocation) takePools(l layer) ([]setting, error) {
	// An empty URL, as from an unset variable, is no pool, but may have its own flags.
	var slots [][]setting
	for _, url := range named(l.settings, "--url") {
		slots = append(slots, []setting{url})
	}
	for _, entry := range l.pools {
		expanded, err := expand(entry)
		if err != nil {
			return nil, err
		}
		slots = append(slots, expanded)
	}
	if len(slots) > maxPools {
		return nil, fmt.Errorf("%s: %w", slots[0][0].origin, errTooManyPools)
	}
	namesPools := slices.ContainsFunc(slots, hasURL)
	if namesPools {
		inv.pools, inv.poolSource, inv.lists = slots, l.source, inv.lists+1
	}
	settings := without(l.settings, "--url")
	for _, name := range slices.Sorted(maps.Keys(poolFlags)) {
		values := named(settings, name)
		// Elsewhere two values are those of two keys, such as "pass" and "pass-file", and the last counts.
		switch repeats := len(values) > 1 && l.source == fromFlags; {
		case len(values) == 0:
		case repeats && inv.deal(values):
			settings = without(settings, name)
		case repeats && countURLs(inv.pools) > 1 && !servesAll(values):
			return nil, fmt.Errorf("%d pools and %d of %s: give it once for all, or once for each", countURLs(inv.pools), len(values), name)
		case !namesPools:
			if err := inv.overrule(values[0], l.source); err != nil {
				return nil, err
			}
		}
	}
	inv.pools = slices.DeleteFunc(inv.pools, func(pool []setting) bool { return !hasURL(pool) })
	return settings, nil
}

func hasURL(pool []setting) bool { return tidyValue(named(pool, "--url")[0].value) != "" }

func countURLs(pools [][]setting) (count int) {
	for _, pool := range pools {
		if hasURL(pool) {
			count++
		}
	}
	return count
}

// deal gives each pool its value of a flag that is given once for each, as in
// -o A -u X -o B -u Y, and reports whether it is.
func (inv *Invocation) deal(values []setting) bool {
	everySlot := len(values) == len(inv.pools)
	if !everySlot && len(values) != countURLs(inv.pools) {
		return false
	}
	for i, pool := range inv.pools {
		if everySlot || hasURL(pool) {
			inv.pools[i], values = append(without(pool, values[0].name), values[0]), values[1:]
		}
	}
	return true
}

// servesAll reports whether it does not matter which pools some values of a flag
// were meant for. They must be the same, and no secret.
func servesAll(values []setting) bool {
	meaning := func(s setting) string {
		if state, ok := switchStates[strings.ToLower(tidyValue(s.value))]; ok && poolFlags[s.name].IsBool() {
			return strconv.FormatBool(state)
		}
		return s.value
	}
	first := values[0]
	return (first.name != "--pass" || !isSecret(first.value)) &&
		!slices.ContainsFunc(values, func(s setting) bool { return meaning(s) != meaning(first) })
}

// overrule lays a shared setting over the pools of an earlier source. A pool's
// own value stands, unless all have the same one: that is shared in all but name.
func (inv *Invocation) overrule(shared setting, from source) error {
	values := map[string]bool{}
	for _, pool := range inv.pools {
		own := named(pool, shared.name)
		if len(own) == 0 {
			return nil
		}
		values[own[0].value] = true
	}
	switch key := shared.name[2:]; {
	case len(values) < 2:
		for i, pool := range inv.pools {
			inv.pools[i] = without(pool, shared.name)
		}
	case from == fromFlags:
		return fmt.Errorf("%s would have no effect, since each pool has its own %q: change those, or name the pools with -o", shared.origin, key)
	default: // one environment serves every file
		inv.Warnings = append(inv.Warnings, fmt.Sprintf("ignoring %s: each pool has its own %q", shared.origin, key))
	}
	return nil
}
