package config

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/lodeminer/lode/internal/app/catalog"
	"github.com/lodeminer/lode/work"
)

// This file tells nodes from pools, and keeps a node's login from every pool. A
// shared login outlasts its node, which may be disabled, or replaced by a later
// source's pools, so each source is searched for nodes and not only the outcome.

// defaultPassword is what a pool gets when -p is not given, so it is no secret.
const defaultPassword = "x"

func isSecret(password string) bool { return password != "" && password != defaultPassword }

var httpScheme = regexp.MustCompile(`(?i)^https?://`)

// traitsOf returns those of an algorithm's family, or none for an unknown name.
func traitsOf(algorithm string) work.Traits {
	if spec := catalog.Find(algorithm); spec != nil {
		return spec.Rules.Family.Traits()
	}
	return work.Traits{}
}

// classify marks a target that is a node, and settles its login.
func (t *Target) classify(algorithm string) {
	if t.Node = httpScheme.MatchString(t.String()) && traitsOf(cmp.Or(t.Algo, algorithm)).BlockTemplates; t.Node {
		t.settleNodeLogin()
	}
}

// settleNodeLogin chooses between a node's cookie and its user and password.
func (t *Target) settleNodeLogin() {
	switch cookie := &t.Settings.RPCCookie; {
	case !t.urlLacksPassword:
		*cookie = ""
	case *cookie != "", t.User == "" && t.Password == defaultPassword:
		t.User, t.Password, t.sharedUser = "", "", false
	}
}

// A stage is the pools and their shared settings once a source has been applied.
type stage struct {
	list       int // counts the sources that have named pools, up to this one
	pools      [][]setting
	shared     Pool
	algo       string
	userOrigin string
}

func (inv *Invocation) noteStage(own flagSet) {
	text := func(name string) string { return own[name].Target.String() }
	inv.stages = append(inv.stages, stage{
		list: inv.lists, pools: slices.Clone(inv.pools), algo: text("--algo"), userOrigin: inv.origins["user"],
		shared: Pool{User: text("--user"), Pass: Secret(text("--pass")), CoinbaseAddr: text("--coinbase-addr"), RPCCookie: text("--rpc-cookie")},
	})
}

// node returns a pool of the stage as a node, unless it is certainly none. An
// http:// URL may also be a getwork pool's, which only its algorithm can show.
func (s stage) node(own []setting, algorithm string) (t Target, isNode bool) {
	if !httpScheme.MatchString(tidyValue(named(own, "--url")[0].value)) {
		return t, false
	}
	t, err := newTarget(s.shared, own)
	if err != nil { // a disabled node's URL may be wrong
		t.Password, t.urlLacksPassword = string(t.Settings.Pass), true
	}
	t.settleNodeLogin()
	if t.Algo != "" {
		return t, !traitsOf(t.Algo).Getwork
	}
	return t, !traitsOf(algorithm).Getwork || !t.enabled() || t.Settings.CoinbaseAddr != ""
}

// nodeLogins are the parts of nodes' logins, each with words that name its node.
type nodeLogins struct {
	passwords map[string]string
	users     map[string]string // the shared ones, by where they were written
}

// findNodeLogins takes the algorithm that is mined in the end.
func (inv *Invocation) findNodeLogins(mined string) nodeLogins {
	logins, hasPassword := nodeLogins{map[string]string{}, map[string]string{}}, map[setting]bool{}
	for _, s := range inv.stages {
		algorithm := s.algo
		if s.list == inv.lists {
			algorithm = cmp.Or(algorithm, mined)
		}
		for _, own := range s.pools {
			t, isNode := s.node(own, algorithm)
			url := named(own, "--url")[0]
			// A node that is not mined at keeps the password that it has, so a later one is for the pools.
			if !isNode || hasPassword[url] && !t.minedWith(algorithm) {
				continue
			}
			if hasPassword[url] = isSecret(t.Password); hasPassword[url] {
				logins.add(t, s, url.origin)
			}
		}
	}
	// Without any node's URL, an address to pay is the sign that the settings were a node's.
	paid := slices.IndexFunc(inv.stages, func(s stage) bool { return s.shared.CoinbaseAddr != "" })
	if len(hasPassword) == 0 && paid >= 0 && isSecret(string(inv.stages[paid].shared.Pass)) {
		logins.passwords[string(inv.stages[paid].shared.Pass)] = "the node that --coinbase-addr is for"
	}
	return logins
}

func (l nodeLogins) add(node Target, s stage, origin string) {
	name := "the node at " + origin
	if url := node.String(); httpScheme.MatchString(url) {
		name = "the node " + url
	}
	if l.passwords[node.Password] = name; node.sharedUser {
		l.users[s.userOrigin] = name
	}
}

// minedWith reports whether a node would be in use with an algorithm, which may
// not have been named yet.
func (t *Target) minedWith(algorithm string) bool {
	fits := traitsOf(algorithm).BlockTemplates && (t.Algo == "" || catalog.Find(t.Algo) == catalog.Find(algorithm))
	return t.enabled() && (algorithm == "" || fits)
}

// checkLogins refuses a list in which a pool would be sent a node's login.
func (inv *Invocation) checkLogins() error {
	const cure = "give each its own login, as in -o http://RPCUSER:RPCPASS@HOST:PORT, or take out the node's settings"
	node, userIsANodes := inv.nodeLogins.users[inv.origins["user"]]
	if i := slices.IndexFunc(inv.targets, func(t Target) bool { return t.Node && t.sharedUser }); i >= 0 {
		node, userIsANodes = "the node "+inv.targets[i].String(), true
	}
	for _, pool := range inv.targets {
		itself := "the node " + pool.String() // as when a node is asked for getwork
		switch owner, leaks := inv.nodeLogins.passwords[pool.Password]; {
		case pool.Node:
		case leaks && owner != itself:
			return fmt.Errorf("the password of %s would be sent to the pool %s: %s", owner, pool, cure)
		case userIsANodes && pool.sharedUser && node != itself:
			return fmt.Errorf("one -u cannot serve both %s and the pool %s: %s", node, pool, cure)
		}
	}
	return nil
}

// CheckReload checks that settings which were read again give no pool the password of
// a node in the earlier ones, as a -p would that outlasts the node's URL.
func (inv *Invocation) CheckReload(earlier *Invocation) error {
	for password, node := range earlier.nodeLogins.passwords {
		inv.nodeLogins.passwords[password] = cmp.Or(inv.nodeLogins.passwords[password], node)
	}
	return inv.checkLogins()
}

// warnOfNodeFlags names the flags that are set, though no target is a node.
func (inv *Invocation) warnOfNodeFlags(shared Pool) {
	if slices.ContainsFunc(inv.targets, func(t Target) bool { return t.Node }) {
		return
	}
	for _, t := range inv.targets {
		own := t.Settings
		shared.CoinbaseAddr, shared.CoinbaseSig = cmp.Or(shared.CoinbaseAddr, own.CoinbaseAddr), cmp.Or(shared.CoinbaseSig, own.CoinbaseSig)
		shared.RPCCookie, shared.NoLongpoll = cmp.Or(shared.RPCCookie, own.RPCCookie), shared.NoLongpoll || own.NoLongpoll
	}
	flags := keysOf(&shared)
	for _, name := range []string{"--coinbase-addr", "--coinbase-sig", "--no-longpoll", "--rpc-cookie"} {
		if !flags[name].Target.IsZero() {
			inv.Warnings = append(inv.Warnings, fmt.Sprintf("ignoring %s: it is for mining alone at a node, and none is listed", name))
		}
	}
}
