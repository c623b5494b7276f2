package localpool

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/autolykos2"
	"github.com/lodeminer/lode/kernels/octopus"
	"github.com/lodeminer/lode/kernels/quantus"
	"github.com/lodeminer/lode/work"
)

// These are the dialects that state a target as a bound that a hash must be strictly below.

func toyAutolykos2() *kernels.Spec { return toy(*autolykos2.Autolykos2) }

func toyOctopus() *kernels.Spec { return toy(*octopus.Octopus) }

// wantBound checks that a bound on the wire is one more than the largest hash that the pool accepts.
func wantBound(t *testing.T, spec *kernels.Spec, digits string, base int) work.Target {
	t.Helper()
	target := targetOf(spec.Rules, headerDifficulty)
	if bound, ok := new(big.Int).SetString(digits, base); !ok || work.NewTarget(bound.Sub(bound, big.NewInt(1))) != target {
		t.Fatalf("the bound is %s, and the pool accepts up to %v", digits, target)
	}
	return target
}

// findNonce returns the first nonce with a prefix whose hash meets a target, or else misses it.
func findNonce(spec *kernels.Spec, header []byte, prefix string, target work.Target, good bool) string {
	for n, _ := strconv.ParseUint((prefix + strings.Repeat("0", 16))[:16], 16, 64); ; n++ {
		if hash, _ := spec.Define(header, spec.Known().Dataset, n); target.Accepts(hash) == good {
			return fmt.Sprintf("%016x", n)
		}
	}
}

func TestErgoSharesAreJudged(t *testing.T) {
	const height = 1_950_000
	spec := toyAutolykos2()
	p := start(t, Config{Spec: spec, Height: height, Difficulty: headerDifficulty})
	c := newClient(t, dial(t, p))
	var prefix, id, header, bound string
	var left, stated int
	unpack(t, c.must("mining.subscribe"), nil, &prefix, &left)
	c.must("mining.authorize", "wallet.rig", "x")
	difficulty := c.next("mining.set_difficulty").Params
	unpack(t, c.next("mining.notify").Params, &id, &stated, &header, nil, nil, nil, &bound)
	// Five bytes last a card of 1 GH/s for a quarter of an hour.
	if stated != height || left < 5 || len(prefix)+2*left != 16 || string(difficulty) != "[1]" {
		t.Fatalf("the height is %d and the difficulty %s; the extranonce %s leaves %d bytes", stated, difficulty, prefix, left)
	}

	target := wantBound(t, spec, bound, 10)
	good, weak := findNonce(spec, unhex(t, header), prefix, target, true), findNonce(spec, unhex(t, header), prefix, target, false)
	submit := func(id, rest, whole string) incoming {
		return c.call("mining.submit", "wallet.rig", id, rest[len(prefix):], "undefined", whole)
	}
	wantCode(t, submit(id, good, weak), 20)
	wantCode(t, submit("old", good, good), 21)
	wantCode(t, submit(id, weak, weak), 23)
	submit(id, good, good)
	wantCode(t, submit(id, good, good), 22)
	wantCounts(t, p.Stats().Total, Tally{Accepted: 1, Stale: 1, Duplicate: 1, LowDifficulty: 1, Invalid: 1})
}

func TestConfluxSharesAreJudged(t *testing.T) {
	spec := toyOctopus()
	p := start(t, Config{Spec: spec, Height: 164_500_000, Difficulty: headerDifficulty})
	c := newClient(t, dial(t, p))
	if !c.call("mining.subscribe", "agent").failed() || !c.call("mining.authorize", "wallet.rig", "x").failed() {
		t.Error("another dialect's handshake was taken")
	}
	c.must("mining.subscribe", "wallet.rig", "x")
	var id, height, header, bound string
	if unpack(t, c.next("mining.notify").Params, &id, &height, &header, &bound); height != "164500000" {
		t.Errorf("the height is %s", height)
	}

	target := wantBound(t, spec, bound, 0)
	find := func(good bool) string { return "0x" + findNonce(spec, unhex(t, header[2:]), "", target, good) }
	for _, share := range [][4]string{
		{id, find(true), "0x" + strings.Repeat("ab", 32), `[false,"Invalid share`},
		{id, find(true)[2:], header, `[false,"Malformed`},
		{"old", find(true), header, `[false,"Stale`},
		{id, find(false), header, `[false,"Low difficulty`},
		{id, find(true), header, `[true]`},
		{id, find(true), header, `[false,"Duplicate`},
	} {
		if verdict := c.must("mining.submit", "wallet.rig", share[0], share[1], share[2]); !strings.HasPrefix(string(verdict), share[3]) {
			t.Errorf("%q got %s", share, verdict)
		}
	}
	wantCounts(t, p.Stats().Total, Tally{Accepted: 1, Stale: 1, Duplicate: 1, LowDifficulty: 1, Invalid: 2})
}

func TestQuantusSharesAreJudged(t *testing.T) {
	spec := quantus.Quantus
	p := start(t, Config{Spec: spec, Difficulty: headerDifficulty})
	c := newClient(t, dial(t, p))
	var login struct {
		ID  string
		Job struct {
			ID                 string `json:"job_id"`
			Header             string `json:"mining_hash"`
			Extranonce, Target string
			Difficulty         int
		}
	}
	check(t, json.Unmarshal(c.callWith("login", message{"login": "wallet/rig", "pass": "x"}).Result, &login))
	job := login.Job
	target := wantBound(t, spec, strings.TrimSuffix(job.Target, strings.Repeat("0", 64)), 16)
	if len(job.Target) != 128 || job.Difficulty != int(math.Round(target.Hashes())) {
		t.Errorf("the job is %+v", job)
	}

	// The nonces are a plain counter, which is not lode's layout.
	find := func(prefix string, good bool) string {
		for n := 0; ; n++ {
			nonce := fmt.Sprintf("%s%0*x", prefix, 128-len(prefix), n)
			if hash, _ := spec.Define(slices.Concat(unhex(t, job.Header), unhex(t, nonce)), nil, 0); target.Accepts(hash) == good {
				return nonce
			}
		}
	}
	good, foreign := find(job.Extranonce, true), fmt.Sprintf("%02x", ^unhex(t, job.Extranonce)[0])
	for _, share := range [][4]string{
		{"another", job.ID, good, "Unauthorized"},
		{login.ID, job.ID, good[:126], "Malformed"},
		{login.ID, job.ID, find(foreign, true), "extranonce"},
		{login.ID, "old", good, "Stale"},
		{login.ID, job.ID, find(job.Extranonce, false), "Low difficulty"},
		{login.ID, job.ID, good, `{"status":"OK"}`},
		{login.ID, job.ID, good, "Duplicate"},
	} {
		reply := c.callWith("submit", message{"id": share[0], "job_id": share[1], "nonce": share[2]})
		if got := string(reply.Result) + string(reply.Error); !strings.Contains(got, share[3]) {
			t.Errorf("%q got %s", share, got)
		}
	}
	wantCounts(t, p.Stats().Workers["wallet/rig"], Tally{Accepted: 1, Stale: 1, Duplicate: 1, LowDifficulty: 1, Invalid: 3})
	if reply := c.callWith("keepalived", message{"id": login.ID}); string(reply.Result) != `{"status":"KEEPALIVED"}` {
		t.Errorf("keepalived got %s%s", reply.Result, reply.Error)
	}
}

func TestBoundOfTheEasiestTargetFitsItsField(t *testing.T) {
	if bound := (&job{target: targetOf(octopus.Octopus.Rules, 1e-30)}).bound(); bound.Text(16) != strings.Repeat("f", 64) {
		t.Errorf("the bound is %x", bound)
	}
}
