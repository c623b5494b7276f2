package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/lodeminer/lode/stratum"
)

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
func (inv *Invocation) takePools(settings []setting, entries [][]setting) ([]setting, error) {
	var pools [][]setting
	for _, url := range named(settings, "--url") {
		if strings.TrimSpace(url.value) != "" {
			pools = append(pools, []setting{url})
		}
	}
	settings = without(settings, "--url")
	for name, flag := range poolFlags {
		values := named(settings, name)
		switch {
		case len(values) > 0 && len(pools) == 0:
			inv.overrule(values[0])
		case len(values) < 2 || len(pools) < 2 || flag.IsBool():
		case len(values) == len(pools): // -o A -u X -o B -u Y
			for i, value := range values {
				pools[i] = append(pools[i], value)
			}
		default:
			return nil, fmt.Errorf("%d pools and %d of %s: give it once for all, or once for each", len(pools), len(values), name)
		}
	}
	for _, entry := range entries {
		expanded, err := expand(entry)
		if err != nil {
			return nil, err
		}
		pools = append(pools, expanded)
	}
	if len(pools) > 0 {
		inv.pools = pools
	}
	return settings, nil
}

// overrule lays a shared setting over the pools of an earlier source. A pool's
// own value stands, unless all have the same one: that is shared in all but name.
func (inv *Invocation) overrule(shared setting) {
	values := map[string]bool{}
	for _, pool := range inv.pools {
		own := named(pool, shared.name)
		if len(own) == 0 {
			return
		}
		values[own[0].value] = true
	}
	if len(values) > 1 {
		inv.Warnings = append(inv.Warnings, fmt.Sprintf("ignoring %s: each pool has its own %q", shared.origin, shared.name[2:]))
		return
	}
	for i, pool := range inv.pools {
		inv.pools[i] = without(pool, shared.name)
	}
}

// A Target is a pool with all its settings.
type Target struct {
	stratum.Pool
	Algo string // empty unless the config file gives the pool its own

	settings poolEntry
}

// Pools returns the pools that are enabled, in order. Each has the shared
// settings where neither its URL nor its entry in the file says otherwise.
func (inv *Invocation) Pools(shared Pool) (targets []Target, _ error) {
	for _, own := range inv.pools {
		entry := poolEntry{Pool: shared, Enabled: true}
		keys := keysOf(&entry)
		for _, s := range own {
			if err := keys.set(s); err != nil {
				return nil, err
			}
		}
		if entry.Disabled || !entry.Enabled {
			continue
		}
		pool, err := entry.resolve()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", named(own, "--url")[0].origin, err)
		}
		targets = append(targets, Target{Pool: pool, Algo: entry.Algo, settings: entry})
	}
	return targets, nil
}

// withTLS returns a URL with the scheme that is its own, but over TLS.
func withTLS(url string) string {
	scheme, rest, ok := strings.Cut(url, "://")
	if !ok {
		scheme, rest = "stratum", url
	}
	switch scheme = strings.TrimSuffix(strings.ToLower(scheme), "+tcp"); {
	case scheme == "ws" || scheme == "http":
		scheme += "s"
	case slices.Contains([]string{"stratum", "nicehash", "ethproxy", "ethstratum"}, strings.TrimRight(scheme, "123")):
		scheme += "+ssl"
	}
	return scheme + "://" + rest
}

func (p Pool) resolve() (stratum.Pool, error) {
	url := p.URL[0]
	if p.TLS {
		url = withTLS(url)
	}
	pool, err := stratum.ParseURL(url)
	if err != nil {
		return pool, err
	}
	pool.User = cmp.Or(pool.User, p.User)
	pool.Password = cmp.Or(pool.Password, string(p.Pass))
	if pool.NeedsLogin() {
		return pool, fmt.Errorf("%s needs a wallet or an account: add -u WALLET", pool)
	}
	if suffix := "." + p.Worker; p.Worker != "" && pool.User != "" && !strings.HasSuffix(pool.User, suffix) {
		pool.User += suffix
	}
	pool.DiffFactor, pool.DiffMultiplier, pool.SuggestDifficulty = p.DiffFactor.rat, p.DiffMultiplier.rat, p.SuggestDiff
	pool.Fingerprint, pool.Insecure, pool.Proxy = p.TLSFingerprint.sum, p.TLSInsecure, p.Proxy.url
	pool.NoExtranonce, pool.BinaryFrames, pool.NoNewline = p.NoExtranonce, p.WSBinary, p.WSNoNewline
	switch {
	case p.NoRedirect:
		pool.Redirects = stratum.Nowhere
	case p.AnyRedirect:
		pool.Redirects = stratum.Anywhere
	}
	return pool, nil
}
