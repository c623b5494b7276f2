package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// defaultPassword is what a pool gets when -p is not given, so it is no secret.
const defaultPassword = "x"

// An Algorithm is what decides whether an http:// URL names a node.
type Algorithm struct {
	Name     string // of -a; if it is empty, the first pool's counts
	HasNodes func(name string) bool
}

// A replacedList is the pools of a source that a later one has overruled, and
// the shared settings that went with them.
type replacedList struct {
	pools    [][]setting
	password Secret
	algo     string
}

// classify marks a target that is a node, and settles its login.
func (t *Target) classify(algorithm Algorithm) {
	scheme, _, _ := strings.Cut(t.String(), "://")
	t.Node = (scheme == "http" || scheme == "https") && algorithm.HasNodes(cmp.Or(t.Algo, algorithm.Name))
	switch cookie := &t.Settings.RPCCookie; {
	case !t.Node:
		t.addWorker()
	case t.urlHasLogin:
		*cookie = ""
	case *cookie != "", t.User == "" && t.Password == defaultPassword:
		t.User, t.Password, t.sharedUser = "", "", false
	}
}

// noteNodePasswords keeps the passwords of all the nodes that the settings name,
// in use or not: a shared one stays when its node is disabled or replaced.
func (inv *Invocation) noteNodePasswords(all []Target, algorithm Algorithm) {
	for _, list := range inv.replaced {
		for _, own := range list.pools {
			if t, err := newTarget(Pool{Pass: list.password}, own); err == nil {
				t.classify(Algorithm{cmp.Or(list.algo, algorithm.Name), algorithm.HasNodes})
				all = append(all, t)
			}
		}
	}
	for _, t := range all {
		if t.Node && t.Password != "" && t.Password != defaultPassword {
			inv.nodePasswords[t.Password] = t.String()
		}
	}
}

// checkLogins refuses a list in which a pool would be sent a node's login.
func (inv *Invocation) checkLogins() error {
	const cure = "give each its own login, as in -o http://RPCUSER:RPCPASS@HOST:PORT, or use --rpc-cookie"
	shared := slices.IndexFunc(inv.targets, func(t Target) bool { return t.Node && t.sharedUser })
	for _, pool := range inv.targets {
		switch node, leaks := inv.nodePasswords[pool.Password]; {
		case pool.Node:
		case leaks:
			return fmt.Errorf("the password of the node %s would be sent to the pool %s: %s", node, pool, cure)
		case shared >= 0 && pool.sharedUser:
			return fmt.Errorf("one -u cannot serve both the node %s and the pool %s: %s", inv.targets[shared], pool, cure)
		}
	}
	return nil
}

// CheckReload checks that settings which were read again give no pool the password of
// a node in the earlier ones, as a -p would that outlasts the node's URL.
func (inv *Invocation) CheckReload(earlier *Invocation) error {
	for password, node := range earlier.nodePasswords {
		inv.nodePasswords[password] = cmp.Or(inv.nodePasswords[password], node)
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
