package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/tailscale/hujson"
)

// A file reads a config file in the format of ccminer and cpuminer: one object
// whose keys are the long flags, with a list of objects under "pools".
type file struct {
	*document
	known    flagSet // at the top level
	warnings []string
}

// A member is a key that lode knows, with its value.
type member struct {
	flag   *kong.Flag
	value  hujson.Value
	origin string
}

// poolsKey stands for the one key that is not a flag.
var poolsKey = &kong.Flag{Value: &kong.Value{Name: "pools"}}

func readFile(path string, known flagSet) (_ layer, warnings []string, _ error) {
	document, err := readDocument(path)
	if err != nil {
		return layer{}, nil, err
	}
	f := file{document: document, known: maps.Clone(known)}
	f.known["--pools"] = poolsKey
	top, err := f.read(f.root, f.known)
	// Templates leave "" for what is unset. In a pool's entry, it clears a shared value.
	top.settings = slices.DeleteFunc(top.settings, func(s setting) bool { return s.value == "" && s.name != "--pass" })
	return top, f.warnings, err
}

func (f *file) read(object hujson.Value, keys flagSet) (layer, error) {
	var result layer
	members, err := f.members(object, keys)
	if err != nil {
		return result, err
	}
	for _, m := range members {
		if _, list := m.value.Value.(*hujson.Array); list && m.flag != poolsKey && m.flag.Target.Kind() != reflect.Slice {
			return result, fmt.Errorf("%s takes one value, not a list", m.origin)
		}
		for _, element := range elements(m.value) {
			if err := f.add(&result, m, element); err != nil {
				return result, err
			}
		}
	}
	return result, nil
}

func (f *file) add(to *layer, m member, value hujson.Value) error {
	if m.flag != poolsKey {
		text, err := plainText(value)
		if err != nil {
			return fmt.Errorf("%s %w", m.origin, err)
		}
		if last := len(to.settings) - 1; last >= 0 && to.settings[last].origin == m.origin && isList(m.flag) {
			to.settings[last].value += "," + text
			return nil
		}
		to.settings = append(to.settings, setting{"--" + m.flag.Name, text, m.origin})
		return nil
	}
	entry, err := f.read(value, keysOf(new(poolEntry)))
	if err != nil {
		return err
	}
	if len(named(entry.settings, "--url")) != 1 {
		return fmt.Errorf(`%s: each pool needs one "url"`, f.position(value.StartOffset))
	}
	to.pools = append(to.pools, entry.settings)
	return nil
}

// members sorts out an object's keys: comments, other miners' keys, mistakes.
func (f *file) members(v hujson.Value, keys flagSet) ([]member, error) {
	object, ok := v.Value.(*hujson.Object)
	if !ok {
		return nil, fmt.Errorf(`%s: wants an object, as in {"url": "stratum+tcp://HOST:PORT"}`, f.position(v.StartOffset))
	}
	var members []member
	seen := map[*kong.Flag]string{}
	for _, m := range object.Members {
		key, position := m.Name.Value.(hujson.Literal).String(), f.position(m.Name.StartOffset)
		origin := fmt.Sprintf("%s: %.64q", position, key)
		spelling := "--" + strings.TrimLeft(tidyName(key), "-")
		flag, other := keys[spelling], findForeign(spelling)
		switch {
		case strings.HasPrefix(strings.TrimSpace(key), "_"):
		case flag != nil && seen[flag] != "":
			return nil, fmt.Errorf("%s is already set at %s: keep one", origin, seen[flag])
		case flag != nil && flag.Name == "config":
			return nil, fmt.Errorf("%s: one config file cannot name another", origin)
		case flag != nil:
			seen[flag] = position
			members = append(members, member{flag, m.Value, origin})
		case f.known[spelling] != nil: // ccminer has more settings for each pool
			f.warnings = append(f.warnings, fmt.Sprintf("ignoring %s: it cannot be set for one pool", origin))
		case other != nil && other.harmless:
			f.warnings = append(f.warnings, other.ignoring(origin))
		case other != nil:
			return nil, fmt.Errorf("%s is another miner's key: %s", origin, other.advice)
		case borrowedAs(spelling) != nil:
			return nil, fmt.Errorf("%s is another miner's flag: lode config check shows what to write for it", origin)
		case commandFlags[spelling] != nil:
			f.warnings = append(f.warnings, fmt.Sprintf("ignoring %s: it works only on the command line", origin))
		default:
			right, _ := keys.closest(spelling)
			return nil, fmt.Errorf("%s is an unknown key: the nearest is %q", origin, right)
		}
	}
	return members, nil
}
