package node

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// knownRules are the soft forks that lode's blocks obey.
var knownRules = []string{"segwit", "csv", "taproot", "consensuscleanup"}

// checkRules refuses an unknown rule that begins with "!", which by BIP 9
// changes how a block is built.
func checkRules(rules []string) error {
	for _, rule := range rules {
		if name, binding := strings.CutPrefix(rule, "!"); binding && !slices.Contains(knownRules, name) {
			return fmt.Errorf("demands the rule %.40q, which lode does not know", rule)
		}
	}
	return nil
}

// Coins announce no rule for a further output of the coinbase, or for more data
// in it or the block. They add fields with names such as these, at any depth.
var (
	payeeField = regexp.MustCompile(`(?i)payee|amount|^script|address|masternode$|smartnode$|superblock$|founder$|fund$`)
	dataFields = []string{"coinbase_payload", "mweb"}
)

// checkPayees refuses a template whose block must hold more than lode puts in it.
func checkPayees(fields map[string]jsontext.Value) error {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		var value any
		switch _ = json.Unmarshal(fields[name], &value, lenient); {
		case slices.Contains(dataFields, name) && holdsSomething(value):
			return fmt.Errorf("demands a %q in the block, which lode cannot give", name)
		case namesPayee(name, value):
			return fmt.Errorf("demands a further payee in %.40q, which lode cannot pay", name)
		}
	}
	return nil
}

func namesPayee(name string, value any) bool {
	if payeeField.MatchString(name) {
		return holdsSomething(value)
	}
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return namesPayee("", item) })
	case map[string]any:
		for name, member := range value {
			if namesPayee(name, member) {
				return true
			}
		}
	}
	return false
}

// holdsSomething is false for the empty values that stand in such a field while
// no payment is due.
func holdsSomething(value any) bool {
	switch value := value.(type) {
	case string:
		return value != ""
	case float64:
		return value != 0
	case []any:
		return slices.ContainsFunc(value, holdsSomething)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(value)), holdsSomething)
	}
	return false
}
