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
func (inv *Invocation) takePools(settings []setting, entries [][]setting, own flagSet) ([]setting, error) {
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
		expanded, err := inv.expand(entry)
		if err != nil {
			return nil, err
		}
		pools = append(pools, expanded)
	}
	if len(pools) > 0 {
		inv.replaced = append(inv.replaced, replacedList{inv.pools, Secret(own["--pass"].Target.String()), own["--algo"].Target.String()})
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

// A Target is a pool or a node, with all its settings.
type Target struct {
	stratum.Pool
	Algo string // empty unless the config file gives the pool its own
	Node bool

	Settings    poolEntry
	urlHasLogin bool
	sharedUser  bool // its user is that of all pools
}

// Pools returns the pools that are enabled, in order. Each has the shared
// settings where neither its URL nor its entry in the file says otherwise.
func (inv *Invocation) Pools(shared Pool, algorithm Algorithm) ([]Target, error) {
	var enabled, disabled []Target
	for _, own := range inv.pools {
		switch target, err := newTarget(shared, own); {
		case target.Settings.Disabled || !target.Settings.Enabled:
			disabled = append(disabled, target)
		case err != nil:
			return nil, err
		default:
			algorithm.Name = cmp.Or(algorithm.Name, target.Algo)
			enabled = append(enabled, target)
		}
	}
	all := slices.Concat(enabled, disabled)
	for i := range all {
		all[i].classify(algorithm)
	}
	inv.targets = all[:len(enabled)]
	inv.noteNodePasswords(all, algorithm)
	inv.warnOfNodeFlags(shared)
	return slices.Clone(inv.targets), inv.checkLogins()
}

func newTarget(shared Pool, own []setting) (t Target, err error) {
	entry := poolEntry{Pool: shared, Enabled: true}
	keys := keysOf(&entry)
	for _, s := range own {
		if err := keys.set(s); err != nil {
			return Target{Settings: poolEntry{Enabled: true}}, err
		}
	}
	t = Target{Algo: entry.Algo, Settings: entry}
	if err := t.resolve(); err != nil {
		return t, fmt.Errorf("%s: %w", named(own, "--url")[0].origin, err)
	}
	t.sharedUser = t.sharedUser && len(named(own, "--user")) == 0
	return t, nil
}

func (t *Target) addWorker() {
	if worker := t.Settings.Worker; worker != "" && t.User != "" && !strings.HasSuffix(t.User, "."+worker) {
		t.User += "." + worker
	}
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

func (t *Target) resolve() error {
	p := t.Settings
	url := p.URL[0]
	if p.TLS {
		url = withTLS(url)
	}
	pool, err := stratum.ParseURL(url)
	if err != nil {
		return err
	}
	t.urlHasLogin, t.sharedUser = pool.Password != "", pool.User == "" && p.User != ""
	pool.User = cmp.Or(pool.User, p.User)
	pool.Password = cmp.Or(pool.Password, string(p.Pass))
	if pool.NeedsLogin() {
		return fmt.Errorf("%s needs a wallet or an account: add -u WALLET", pool)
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
	t.Pool = pool
	return nil
}
