package catalog

import "strings"

// unmined has names that an operator may expect lode to know, and why it does not.
var unmined = map[string]string{
	"clore":        "Clore has left proof of work, and is now a token on Ethereum; for a chain that kept its old rules, use kawpow",
	"progpow_quai": "Quai has replaced its own ProgPoW with KawPow: use kawpow, at a port of the pool that is meant for it",
}

// WhyNot returns why lode has no algorithm for a well-known name, or "" for any other name.
func WhyNot(name string) string { return unmined[strings.ToLower(strings.TrimSpace(name))] }
