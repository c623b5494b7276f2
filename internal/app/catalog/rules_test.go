package catalog

import (
	"testing"

	"github.com/lodeminer/lode/internal/localpool"
	"github.com/lodeminer/lode/internal/testenv/harness"
	"github.com/lodeminer/lode/stratum"
	"github.com/lodeminer/lode/work"
)

func TestRulesAreComplete(t *testing.T) {
	for _, spec := range Algorithms {
		rules := spec.Rules
		for fault, found := range map[string]bool{
			"no factor":                             rules.Factor <= 0 && rules.Family != work.Coins,
			"a larger factor that is not double":    rules.LargerFactor != 0 && rules.LargerFactor != 2*rules.Factor,
			"no coinbase hash":                      rules.Family == work.Blocks && rules.CoinbaseHash == nil,
			"no header size":                        rules.Family == work.Headers && rules.HeaderSize == 0,
			"epochs or datasets without the other":  (rules.Epochs == nil) != (spec.Datasets == nil),
			"periods but no height in its messages": rules.PeriodLength > 0 && (!rules.NeedsHeight || rules.JoinHeight == nil),
			"an unknown lookalike":                  rules.Lookalike != "" && Find(rules.Lookalike) == nil,
		} {
			if found {
				t.Errorf("%s has %s", spec.Name, fault)
			}
		}
	}
}

func TestEachNameHasOneMeaning(t *testing.T) {
	for _, spec := range Algorithms {
		for _, name := range append([]string{spec.Name}, spec.Aliases...) {
			if Find(name) != spec || WhyNot(name) != "" {
				t.Errorf("%s does not mean only %s", name, spec.Name)
			}
		}
	}
}

func TestEveryDialectIsKnownOnBothSides(t *testing.T) {
	for _, spec := range Algorithms {
		t.Run(spec.Name, func(t *testing.T) {
			server := harness.StartPool(t, localpool.Config{Spec: spec})
			pool, err := stratum.ParseURL(server.Addr())
			if err != nil {
				t.Fatal(err)
			}
			for _, dialect := range spec.Rules.AllDialects() {
				if _, err := stratum.NewClient(pool, stratum.Options{Rules: work.Rules{Dialects: []work.Dialect{dialect}}}, nil); err != nil {
					t.Errorf("%s: %v", dialect, err)
				}
			}
		})
	}
}
