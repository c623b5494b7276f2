package config

import (
	"fmt"
	"maps"
	"slices"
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

// takePools notes the pools that a source names, in place of any before, and
// returns its other settings.
func (inv *Invocation) takePools(l layer) (_ []setting, err error) {
	var pools [][]setting
	for _, url := range named(l.settings, "--url") {
		if strings.TrimSpace(url.value) != "" {
			pools = append(pools, []setting{url})
		}
	}
	if len(pools) > maxPools {
		return nil, fmt.Errorf("%s: %w", pools[0][0].origin, errTooManyPools)
	}
	settings := without(l.settings, "--url")
	for _, name := range slices.Sorted(maps.Keys(poolFlags)) {
		switch values := named(settings, name); {
		case len(values) > 0 && len(pools)+len(l.pools) == 0:
			err = inv.overrule(values[0], l.source)
		case len(values) < 2 || len(pools) < 2:
		case len(values) == len(pools): // -o A -u X -o B -u Y
			for i, value := range values {
				pools[i] = append(pools[i], value)
			}
			settings = without(settings, name)
		case !servesAll(values):
			err = fmt.Errorf("%d pools and %d of %s: give it once for all, or once for each", len(pools), len(values), name)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, entry := range l.pools {
		expanded, err := expand(entry)
		if err != nil {
			return nil, err
		}
		pools = append(pools, expanded)
	}
	if len(pools) > 0 {
		inv.pools, inv.poolSource, inv.lists = pools, l.source, inv.lists+1
	}
	return settings, nil
}

// servesAll reports whether it does not matter which pools some values of a flag
// were meant for: they are one state of a switch, or the password that is no secret.
func servesAll(values []setting) bool {
	first, isSwitch := values[0], poolFlags[values[0].name].IsBool()
	return !slices.ContainsFunc(values, func(s setting) bool {
		if isSwitch {
			return switchStates[strings.ToLower(tidyValue(s.value))] != switchStates[strings.ToLower(tidyValue(first.value))]
		}
		return s.name != "--pass" || s.value != defaultPassword
	})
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
