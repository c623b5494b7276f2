package localpool

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/keccak"
	"github.com/lodeminer/lode/kernels/sha256d"
	"github.com/lodeminer/lode/kernels/shavite"
	"github.com/lodeminer/lode/work"
)

// easy is a difficulty at which a share takes 43 hashes, if the factor is 1.
const easy = 1e-8

// A blockMiner builds its headers with package work, as the pool does not.
type blockMiner struct {
	*client
	spec        *kernels.Spec
	user        string
	extranonce1 string
	difficulty  float64
	nonce       uint64 // the last one tried
}

type blockJob struct {
	work.Block
	id     string
	target work.Target
	clean  bool
}

// loginForBlocks logs in, and reads the first difficulty.
func loginForBlocks(t testing.TB, conn io.ReadWriter, spec *kernels.Spec, user, password string) *blockMiner {
	t.Helper()
	m := &blockMiner{client: newClient(t, conn), spec: spec, user: user}
	unpack(t, m.must("mining.subscribe", "test"), nil, &m.extranonce1)
	m.must("mining.authorize", user, password)
	m.readDifficulty()
	return m
}

func (m *blockMiner) readDifficulty() {
	unpack(m.t, m.next("mining.set_difficulty").Params, &m.difficulty)
}

func (m *blockMiner) readJob() *blockJob {
	m.t.Helper()
	j := &blockJob{target: targetOf(m.spec.Rules, m.difficulty)}
	var previous, coinbase1, coinbase2, version, bits, time string
	var branches []string
	unpack(m.t, m.next("mining.notify").Params, &j.id, &previous, &coinbase1, &coinbase2, &branches, &version, &bits, &time, &j.clean)
	number := func(text string) uint32 { return binary.BigEndian.Uint32(unhex(m.t, text)) }
	j.Block = work.Block{
		Version: number(version), Bits: number(bits), Time: number(time), CoinbaseHash: m.spec.Rules.CoinbaseHash,
		Coinbase1: unhex(m.t, coinbase1), Extranonce1: unhex(m.t, m.extranonce1), Coinbase2: unhex(m.t, coinbase2),
	}
	for i := range 8 {
		binary.LittleEndian.PutUint32(j.Previous[4*i:], number(previous[8*i:8*i+8]))
	}
	for _, branch := range branches {
		j.Branches = append(j.Branches, [32]byte(unhex(m.t, branch)))
	}
	return j
}

// find returns the params of a new share that meets the target, or that does not.
func (m *blockMiner) find(j *blockJob, good bool) list {
	extranonce2 := []byte{1, 2, 3, 4}
	header := j.Header(extranonce2, j.Time)
	for {
		m.nonce++
		if hash, _ := m.spec.Define(header, nil, m.nonce); j.target.Accepts(hash) == good {
			return list{m.user, j.id, hex.EncodeToString(extranonce2), fmt.Sprintf("%08x", j.Time), fmt.Sprintf("%08x", m.nonce)}
		}
	}
}

func (m *blockMiner) submit(share list) incoming { return m.call("mining.submit", share...) }

func (m *blockMiner) mine(j *blockJob) {
	m.t.Helper()
	if result := m.must("mining.submit", m.find(j, true)...); string(result) != "true" {
		m.t.Fatalf("a good share got %s", result)
	}
}

func TestSharesAreCreditedWithTheirWork(t *testing.T) {
	const shares = 12
	for _, spec := range []*kernels.Spec{keccak.Keccak, keccak.KeccakC, sha256d.SHA256d, shavite.SHAvite3} {
		t.Run(spec.Name, func(t *testing.T) {
			p := start(t, Config{Spec: spec, Difficulty: easy * spec.Rules.Factor})
			m := loginForBlocks(t, dial(t, p), spec, "wallet.rig", "x")
			for range shares {
				m.mine(m.readJob())
				p.chain.nextTemplate()
			}
			tally := p.Stats().Workers["wallet.rig"]
			wantCounts(t, tally, Tally{Accepted: shares})
			if want := shares * easy * (1 << 32); math.Abs(tally.Hashes/want-1) > 1e-4 {
				t.Errorf("credited %g hashes, want %g", tally.Hashes, want)
			}
		})
	}
}

func TestBadSharesAreRefused(t *testing.T) {
	p := start(t, Config{Spec: sha256d.SHA256d, Difficulty: easy})
	m := loginForBlocks(t, dial(t, p), sha256d.SHA256d, "rig", "x")
	j := m.readJob()
	good := m.find(j, true)
	with := func(i int, v value) list { return slices.Replace(slices.Clone(good), i, i+1, v) }

	wantCode(t, m.submit(m.find(j, false)), 23)
	wantCode(t, m.submit(with(0, "stranger")), 24)
	wantCode(t, m.submit(with(1, "no such job")), 21)
	wantCode(t, m.submit(with(2, "0102")), 20)
	wantCode(t, m.submit(with(3, fmt.Sprintf("%08x", j.Time-1))), 20)
	wantCode(t, m.submit(with(3, fmt.Sprintf("%08x", j.Time+2*maxTimeAhead))), 20)
	wantCode(t, m.submit(with(4, 7)), 20)
	wantCode(t, m.submit(good[:2]), 20)
	m.must("mining.submit", good...)
	wantCode(t, m.submit(good), 22)
	wantCounts(t, p.Stats().Total, Tally{Accepted: 1, Stale: 1, Duplicate: 1, LowDifficulty: 1, Invalid: 6})
}

func TestJobsLiveUntilTheirBlockEnds(t *testing.T) {
	p := start(t, Config{Spec: sha256d.SHA256d, Difficulty: easy})
	m := loginForBlocks(t, dial(t, p), sha256d.SHA256d, "rig", "x")
	first := m.readJob()
	for template := 1; template <= templatesPerBlock; template++ {
		m.mine(first)
		p.chain.nextTemplate()
		if clean := m.readJob().clean; clean != (template == templatesPerBlock) {
			t.Fatalf("job %d has clean = %t", template, clean)
		}
	}
	wantCode(t, m.submit(m.find(first, true)), 21)
}

func TestJobsKeepTheirOwnDifficulty(t *testing.T) {
	p := start(t, Config{Spec: sha256d.SHA256d})
	m := loginForBlocks(t, dial(t, p), sha256d.SHA256d, "rig", "x")
	hard := m.readJob()
	m.must("mining.suggest_difficulty", "1e-9") // a string, as cpuminer-opt writes it
	m.readDifficulty()
	eased := m.readJob()

	if eased.Key() == hard.Key() || eased.clean {
		t.Error("a new difficulty should bring a new search space, and end no job")
	}
	m.must("mining.suggest_difficulty", 1e9)
	m.mine(eased)
}

func TestPasswordFixesDifficulty(t *testing.T) {
	p := start(t, Config{Spec: sha256d.SHA256d, Difficulty: 7})
	for password, want := range map[string]float64{"x": 7, "id=3": 7, "d=0.25": 0.25, "c=BTC,d=5e-7,id=3": 5e-7, "x;d=64": 64} {
		if got := loginForBlocks(t, dial(t, p), sha256d.SHA256d, "rig", password).difficulty; got != want {
			t.Errorf("password %q gives difficulty %g, want %g", password, got, want)
		}
	}
	for _, password := range []string{"d=", "d=0", "d=-1", "d=NaN", "d=1e400"} {
		c := newClient(t, dial(t, p))
		c.must("mining.subscribe")
		wantCode(t, c.call("mining.authorize", "rig", password), 20)
	}
}

func TestCallsOutOfOrderAreRefused(t *testing.T) {
	c := newClient(t, dial(t, start(t, Config{Spec: sha256d.SHA256d})))
	wantCode(t, c.call("mining.authorize", "rig", "x"), 25)
	wantCode(t, c.call("mining.submit"), 24)
	wantCode(t, c.call("mining.get_transactions"), 20)
	c.must("mining.subscribe")
	c.must("mining.authorize", "rig", "x")
	wantCode(t, c.call("mining.authorize", "another", "x"), 20)
}

func TestConnectionsHaveDistinctExtranonces(t *testing.T) {
	const connections = 50
	p := start(t, Config{Spec: sha256d.SHA256d})
	seen := make(map[string]bool)
	for range connections {
		seen[loginForBlocks(t, dial(t, p), sha256d.SHA256d, "rig", "x").extranonce1] = true
	}
	if online := p.Stats().Total.Online; len(seen) != connections || online != connections {
		t.Errorf("%d extranonces for %d workers online, want %d of each", len(seen), online, connections)
	}
}
