package e2e

import (
	"math"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/localpool"
	"github.com/lodeminer/lode/internal/testenv/harness"
	"github.com/lodeminer/lode/kernels/keccak"
)

func TestKeccaksFactorIsFoundAtAnyPool(t *testing.T) {
	larger := *keccak.Keccak
	larger.Rules.Factor = larger.Rules.LargerFactor
	for name, c := range map[string]struct {
		config                 localpool.Config
		minRejects, maxRejects uint64
	}{
		"128": {localpool.Config{Spec: keccak.Keccak}, 1, maxProbes},
		"256": {localpool.Config{Spec: &larger}, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			c.config.Difficulty, c.config.JobInterval = difficultyFor(c.config.Spec, 1<<14), time.Hour
			p := harness.StartPool(t, c.config)
			m := mineAt(t, keccak.Keccak, p.Addr())
			m.AwaitAccepted(1000)
			metrics, total := settle(t, m), p.Stats().Total

			if unpaid := metrics.Sum("lode_shares_total") - float64(metrics.Shares("accepted")); unpaid != 0 {
				t.Errorf("%v shares were reported as unpaid", unpaid)
			}
			if total.LowDifficulty < c.minRejects || total.LowDifficulty > c.maxRejects {
				t.Errorf("the pool rejected %d shares", total.LowDifficulty)
			}
			ofHashed, ofCredited := total.Hashes/metrics.Sum("lode_hashes_total"), total.Hashes/metrics.Sum("lode_accepted_hashes_total")
			if math.Abs(ofHashed-1) > 0.2 || math.Abs(ofCredited-1) > 0.1 {
				t.Errorf("the pool's tally is %.3f of lode's hashes, and %.3f of those that lode counts as credited", ofHashed, ofCredited)
			}
		})
	}
}
