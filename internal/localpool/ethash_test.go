package localpool

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/ethash"
	"github.com/lodeminer/lode/work"
)

var toyDataset = ethash.Etchash.Known().Dataset

func toyEtchash() *kernels.Spec { return toy(*ethash.Etchash) }

const (
	testEpoch        = 3
	headerDifficulty = 1e-9 // about four hashes
)

// A sealJob is what a dialect tells a miner, in hex, and how it takes a share.
type sealJob struct {
	header, seed, target, prefix string
	submit                       func(nonce, mix string) incoming
}

// sealDialects log in as wallet.rig, and read the first job.
var sealDialects = map[string]func(*testing.T, *Pool) sealJob{
	"eth-proxy": func(t *testing.T, p *Pool) (j sealJob) {
		c := newClient(t, dial(t, p))
		c.must("eth_submitLogin", "wallet.rig", "x")
		unpack(t, c.must("eth_getWork"), &j.header, &j.seed, &j.target)
		j.submit = func(nonce, mix string) incoming { return c.call("eth_submitWork", "0x"+nonce, j.header, "0x"+mix) }
		return j
	},
	"getwork": func(t *testing.T, p *Pool) (j sealJob) {
		unpack(t, post(t, p, "eth_getWork").Result, &j.header, &j.seed, &j.target)
		j.submit = func(nonce, mix string) incoming { return post(t, p, "eth_submitWork", "0x"+nonce, j.header, "0x"+mix) }
		return j
	},
	"plain": func(t *testing.T, p *Pool) (j sealJob) {
		c := newClient(t, dial(t, p))
		c.must("mining.subscribe")
		c.must("mining.authorize", "wallet.rig", "x")
		var id string
		unpack(t, c.next("mining.notify").Params, &id, &j.header, &j.seed, &j.target)
		j.submit = func(nonce, mix string) incoming {
			return c.call("mining.submit", "wallet", id, "0x"+nonce, j.header, "0x"+mix)
		}
		return j
	},
	"1.0.0": func(t *testing.T, p *Pool) (j sealJob) {
		c := newClient(t, dial(t, p))
		unpack(t, c.must("mining.subscribe", "test", "EthereumStratum/1.0.0"), nil, &j.prefix)
		c.must("mining.authorize", "wallet.rig", "x")
		var id string
		var difficulty float64
		unpack(t, c.next("mining.set_difficulty").Params, &difficulty)
		unpack(t, c.next("mining.notify").Params, &id, &j.seed, &j.header)
		j.target = targetOf(ethash.Etchash.Rules, difficulty).String()
		j.submit = func(nonce, _ string) incoming {
			return c.call("mining.submit", "wallet.rig", id, nonce[len(j.prefix):])
		}
		return j
	},
	"2.0.0": func(t *testing.T, p *Pool) (j sealJob) {
		c := newClient(t, dial(t, p))
		c.must("mining.hello")
		c.must("mining.subscribe")
		token := c.must("mining.authorize", "wallet.rig", "x")
		var set struct{ Epoch, Target, Extranonce string }
		var id, height string
		check(t, json.Unmarshal(c.next("mining.set").Params, &set))
		unpack(t, c.next("mining.notify").Params, &id, &height, &j.header)
		if n, _ := strconv.ParseInt(height, 16, 64); n/60000 != testEpoch || set.Epoch != fmt.Sprintf("%x", testEpoch) {
			t.Errorf("height %s and epoch %s, want epoch %d", height, set.Epoch, testEpoch)
		}
		j.seed, j.target, j.prefix = seedOf(testEpoch), set.Target, set.Extranonce
		j.submit = func(nonce, _ string) incoming { return c.call("mining.submit", id, nonce[len(j.prefix):], token) }
		return j
	},
}

func seedOf(number uint64) string {
	epoch, _ := ethash.Etchash.Rules.Epochs.At(60000 * number)
	return fmt.Sprintf("%x", epoch.Seed)
}

func post(t *testing.T, p *Pool, method string, params ...value) (reply incoming) {
	t.Helper()
	body, _ := json.Marshal(message{"id": 1, "jsonrpc": "2.0", "method": method, "params": params})
	response, err := http.Post("http://"+p.Addr()+"/wallet/rig", "application/json", bytes.NewReader(body))
	check(t, err)
	defer response.Body.Close()
	check(t, json.NewDecoder(response.Body).Decode(&reply))
	return reply
}

// find returns the first nonce that meets the target, or that does not.
func (j sealJob) find(t *testing.T, good bool) (nonce, mix string) {
	target, _ := new(big.Int).SetString(strings.TrimPrefix(j.target, "0x"), 16)
	n, _ := strconv.ParseUint((j.prefix + strings.Repeat("0", 16))[:16], 16, 64)
	for ; ; n++ {
		hash, mix := ethash.Etchash.Define(unhex(t, strings.TrimPrefix(j.header, "0x")), toyDataset, n)
		if work.NewTarget(target).Accepts(hash) == good {
			return fmt.Sprintf("%016x", n), fmt.Sprintf("%x", mix)
		}
	}
}

func TestEverySealDialectJudgesShares(t *testing.T) {
	for name, login := range sealDialects {
		t.Run(name, func(t *testing.T) {
			p := start(t, Config{Spec: toyEtchash(), Epoch: testEpoch, Difficulty: headerDifficulty})
			j := login(t, p)
			if want := seedOf(testEpoch); strings.TrimPrefix(j.seed, "0x") != want {
				t.Errorf("the seed is %s, want %s", j.seed, want)
			}
			nonce, mix := j.find(t, true)
			if reply := j.submit(nonce, mix); reply.failed() {
				t.Errorf("a good share got %s", reply.Error)
			}
			if !j.submit(nonce, mix).failed() || !j.submit(j.find(t, false)).failed() || !j.submit(nonce[:14], mix).failed() {
				t.Error("a duplicate, weak or short share was accepted")
			}
			wantCounts(t, p.Stats().Workers["wallet.rig"], Tally{Accepted: 1, Duplicate: 1, LowDifficulty: 1, Invalid: 1})
		})
	}
}

func TestWrongMixHashIsRefused(t *testing.T) {
	p := start(t, Config{Spec: toyEtchash(), Difficulty: headerDifficulty})
	j := sealDialects["eth-proxy"](t, p)
	nonce, _ := j.find(t, true)
	j.submit(nonce, strings.Repeat("00", 32))
	wantCounts(t, p.Stats().Total, Tally{Invalid: 1})
}

func TestDuplicateFromAnotherMinerIsRefused(t *testing.T) {
	p := start(t, Config{Spec: toyEtchash(), Difficulty: headerDifficulty})
	for _, dialect := range []string{"eth-proxy", "plain"} {
		j := sealDialects[dialect](t, p)
		j.submit(j.find(t, true))
	}
	wantCounts(t, p.Stats().Total, Tally{Accepted: 1, Duplicate: 1})
}

func TestEpochAdvancesAndEndsOldJobs(t *testing.T) {
	p := start(t, Config{Spec: toyEtchash(), Difficulty: headerDifficulty, EpochInterval: 100 * time.Millisecond})
	c := newClient(t, dial(t, p))
	c.must("eth_submitLogin", "wallet")
	var old, pushed sealJob
	unpack(t, c.next("").Result, &old.header, &old.seed, &old.target)
	unpack(t, c.next("").Result, &pushed.header, &pushed.seed)
	if pushed.seed == old.seed {
		t.Errorf("the seed is still %s", old.seed)
	}
	nonce, mix := old.find(t, true)
	c.call("eth_submitWork", "0x"+nonce, old.header, "0x"+mix)
	wantCounts(t, p.Stats().Total, Tally{Stale: 1})
}

func TestRunFailsWithoutItsDataset(t *testing.T) {
	spec, failure := toyEtchash(), errors.New("out of memory")
	spec.Datasets.Load = func(context.Context, work.Epoch) (*kernels.Dataset, error) { return nil, failure }
	if err := newPool(t, Config{Spec: spec}).Run(t.Context()); !errors.Is(err, failure) {
		t.Errorf("Run returned %v, want %v", err, failure)
	}
}
