package localpool

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/deti"
	"github.com/lodeminer/lode/kernels/ethash"
	"github.com/lodeminer/lode/kernels/keccak"
	"github.com/lodeminer/lode/kernels/shavite"
)

// shareCost is the least time between shares: that of checking and sending one.
const shareCost = 2 * time.Millisecond

// simulate mines at a rate for a while. It returns the mean time between shares
// at the difficulty reached, and how many times that changed.
func simulate(v *vardiff, spec *kernels.Spec, hashrate float64, length time.Duration) (between time.Duration, changes int) {
	luck := rand.New(rand.NewPCG(1, 2))
	for end := time.Now().Add(length); ; {
		before := v.difficulty
		between = time.Duration(targetOf(spec.Rules, before).Hashes() / hashrate * float64(time.Second))
		if time.Now().After(end) {
			return between, changes
		}
		wait := max(time.Duration(luck.ExpFloat64()*float64(between)), shareCost)
		time.Sleep(min(wait, time.Second))
		if wait <= time.Second {
			v.count(before)
		}
		if v.adjust(); v.difficulty != before {
			changes++
		}
	}
}

func startVardiff(config Config) *vardiff {
	v := newVardiff(config.withDefaults())
	v.restart()
	return &v
}

func TestDifficultySuitsAnyMinerWithinTwoSeconds(t *testing.T) {
	for _, miner := range []struct {
		spec     *kernels.Spec
		hashrate float64
	}{
		{shavite.SHAvite3, 200e3}, {keccak.Keccak, 30e6}, {keccak.Keccak, 70e9},
		{deti.DETI, 1e6}, {deti.DETI, 70e9}, {ethash.Ethash, 1e3}, {ethash.Ethash, 370e6},
	} {
		t.Run(fmt.Sprint(miner.spec.Name, miner.hashrate), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				v := startVardiff(Config{Spec: miner.spec})
				if between, _ := simulate(v, miner.spec, miner.hashrate, 2*time.Second); between < 50*time.Millisecond || between > 2*time.Second {
					t.Errorf("a share every %v", between)
				}
				if _, changes := simulate(v, miner.spec, miner.hashrate, 10*time.Minute); changes > 10 {
					t.Errorf("%d more changes at a steady rate", changes)
				}
				if v.difficulty > (Config{Spec: miner.spec}).maxDifficulty() {
					t.Errorf("the difficulty is %g", v.difficulty)
				}
			})
		})
	}
}

func TestDifficultyFollowsAMinerDownButNotToNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := startVardiff(Config{Spec: keccak.Keccak})
		simulate(v, keccak.Keccak, 5e9, time.Minute)
		if between, _ := simulate(v, keccak.Keccak, 5e6, time.Minute); between > 2*time.Second {
			t.Errorf("a share every %v", between)
		}
		simulate(v, keccak.Keccak, 1, time.Hour)
		if want := firstDifficulty(keccak.Keccak) / maxDrop; v.difficulty != want {
			t.Errorf("an idle miner has difficulty %g, want %g", v.difficulty, want)
		}
	})
}

func TestFixedDifficultyStays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := startVardiff(Config{Spec: keccak.Keccak, Difficulty: 0.123456})
		simulate(v, keccak.Keccak, 70e9, 10*time.Second)
		simulate(v, keccak.Keccak, 1, time.Minute)
		if v.suggest(8); v.difficulty != 0.123456 {
			t.Errorf("the difficulty is %g", v.difficulty)
		}
	})
}
