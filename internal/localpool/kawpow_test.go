package localpool

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/progpow"
	"github.com/lodeminer/lode/work"
)

// toy gives an algorithm one tiny dataset for every epoch.
func toy(spec kernels.Spec) *kernels.Spec {
	spec.Datasets = &kernels.Datasets{Load: func(context.Context, work.Epoch) (*kernels.Dataset, error) { return spec.Known().Dataset, nil }}
	return &spec
}

func toyKawPow() *kernels.Spec { return toy(*progpow.KawPow) }

func TestKawPowSharesAreJudged(t *testing.T) {
	const height = 4_690_002
	spec := toyKawPow()
	p := start(t, Config{Spec: spec, Height: height, Difficulty: headerDifficulty})
	c := newClient(t, dial(t, p))
	var prefix, id, header, seed, target string
	var stated uint64
	unpack(t, c.must("mining.subscribe"), nil, &prefix)
	c.must("mining.authorize", "wallet.rig", "x")
	c.next("mining.set_target")
	unpack(t, c.next("mining.notify").Params, &id, &header, &seed, &target, nil, &stated)
	if stated != height || seed != seedOfHeight(spec, height) {
		t.Fatalf("the job has height %d and seed %s", stated, seed)
	}

	// find returns the first share that meets the target, or does not, by a height's program.
	find := func(prefix string, height uint64, good bool) (nonce, mix string) {
		message := binary.LittleEndian.AppendUint64(unhex(t, header), height)
		for n, _ := strconv.ParseUint((prefix + strings.Repeat("0", 16))[:16], 16, 64); ; n++ {
			if hash, mix := spec.Define(message, spec.Known().Dataset, n); work.Target(unhex(t, target)).Accepts(hash) == good {
				return fmt.Sprintf("0x%016x", n), fmt.Sprintf("%#x", mix)
			}
		}
	}
	submit := func(nonce, mix string) incoming {
		return c.call("mining.submit", "wallet.rig", id, nonce, "0x"+header, mix)
	}
	nonce, mix := find(prefix, height, true)
	if reply := submit(nonce, mix); reply.failed() {
		t.Errorf("a good share got %s", reply.Error)
	}
	for fault, reply := range map[string]incoming{
		"a duplicate":          submit(nonce, mix),
		"a weak hash":          submit(find(prefix, height, false)),
		"another period":       submit(find(prefix+"1", height+3, true)),
		"a foreign extranonce": submit(find("ffffff", height, true)),
		"no 0x":                submit(nonce[2:], mix),
		"an unknown job":       c.call("mining.submit", "wallet.rig", "old", nonce, "0x"+header, mix),
	} {
		if !reply.failed() {
			t.Errorf("a share with %s was accepted", fault)
		}
	}
	if total := p.Stats().Total; total.Accepted != 1 || total.Duplicate != 1 || total.Stale != 1 || total.LowDifficulty+total.Invalid != 4 {
		t.Errorf("the counts are %s", counts(total))
	}
}

func seedOfHeight(spec *kernels.Spec, height uint64) string {
	epoch, _ := spec.Rules.Epochs.At(height)
	return fmt.Sprintf("%x", epoch.Seed)
}

func TestTheEpochFollowsTheHeight(t *testing.T) {
	for _, c := range []struct {
		spec   *kernels.Spec
		height uint64
		epochs []int
	}{
		{toyKawPow(), 7498, []int{0, 0, 1, 1}},
		{toy(*progpow.FiroPoW), 1_205_098, []int{926, 926, 650, 650}},
		{toy(*progpow.FiroPoW), 1_299_998, []int{650, 650, 650, 650}},
	} {
		synctest.Test(t, func(t *testing.T) {
			chain := newChain(Config{Spec: c.spec, Height: c.height, JobInterval: time.Second}.withDefaults())
			go func() { _ = chain.run(t.Context()) }()
			var epochs []int
			for ; len(epochs) < len(c.epochs); time.Sleep(time.Second / 2) {
				if latest := chain.latest.Load(); latest.height == c.height+uint64(len(epochs)) {
					epochs = append(epochs, latest.epoch.Number)
				} else if latest.height > c.height+uint64(len(epochs)) || time.Now().Minute() > 0 {
					t.Fatalf("from %d, after epochs %d, the height is %d", c.height, epochs, latest.height)
				}
			}
			if !slices.Equal(epochs, c.epochs) {
				t.Errorf("from %d the epochs are %d, want %d", c.height, epochs, c.epochs)
			}
		})
	}
}
