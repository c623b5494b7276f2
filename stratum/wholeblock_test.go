package stratum

import (
	"fmt"
	"net"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/lodeminer/lode/work"
)

func TestKawPowJobWithItsBlocksTargetIsAWholeBlock(t *testing.T) {
	exact, unrounded := "000000000005fc31"+zeroHash[16:], "000000000005fc31"+someHash[16:]
	for _, c := range []struct {
		target, bits string
		want         bool
	}{
		{exact, `,"1b05fc31"`, true},
		{unrounded, `,"0x1b05fc31"`, true},
		{"00000000008000ff" + someHash[16:], `,"1c008000"`, true},
		{easyTarget, `,"1b05fc31"`, false},
		{exact, `,"1b06fc31"`, false},
		{exact, `,"207fffff"`, false},
		{exact, `,"1b85fc31"`, false},
		{exact, `,"ff05fc31"`, false},
		{exact, `,"00000000"`, false},
		{exact, `,"1b05fc"`, false},
		{exact, `,{"a":1}`, false},
		{exact, `,null`, false},
		{exact, ``, false},
	} {
		k := miningProgPoW(t, kawpowRules)
		k.hear(notice("mining.notify", fmt.Sprintf(`["1",%q,%q,%q,true,5%s]`, someHash, zeroHash, c.target, c.bits)))
		if k.job == nil || k.job.WholeBlock != c.want || len(k.ignored()) > 0 {
			t.Fatalf("%+v gives %+v; log: %s", c, k.job, &k.log)
		}
		if k.hear(notice("mining.set_target", `["`+zeroHash[:20]+someHash[20:]+`"]`)); k.job.WholeBlock {
			t.Errorf("%+v is a whole block at another target", c)
		}
	}
}

// The jobs' bits stand for a difficulty of 16307.42 under Bitcoin's factor.
func TestV1JobWithItsBlocksTargetIsAWholeBlock(t *testing.T) {
	for _, c := range []struct {
		rules      work.Rules
		difficulty float64
		want       bool
	}{
		{blockRules, 16307.42, true}, {blockRules, 16000, false}, {blockRules, 1e6, false},
		{keccakRules, 128 * 16307.42, true}, {keccakRules, 256 * 16307.42, true}, {keccakRules, 16307.42, false},
	} {
		k := newTestSession(t, "h:1", c.rules)
		k.answer("mining.subscribe", subscribed)
		k.answer("mining.authorize", "true")
		k.hear(notice("mining.set_difficulty", fmt.Sprintf("[%f]", c.difficulty)), notify("1", true))
		block := shareOf(k.job, 1)
		block.Hash = work.Hash(k.job.Target)
		k.submit(block)
		if k.submit(block); k.job.WholeBlock != c.want || c.want && k.shares != 2 {
			t.Errorf("at %v, WholeBlock is %t, and %d finds were sent", c.difficulty, k.job.WholeBlock, k.shares)
		}
	}
}

// networkDifficulty is what the jobs' bits stand for under Keccak's usual factor.
const networkDifficulty = 128 * 16307.42

// poolAt returns a pool whose difficulty is a multiple of the network's.
func poolAt(t *testing.T, multiple float64, edits ...func(*Pool)) *checkingPool {
	p := newCheckingPool(t, 0, 128, edits...).connect(subscribed)
	p.setDifficulty(multiple * networkDifficulty)
	p.setDifficulty(multiple * networkDifficulty * 1.001)
	p.hear(notify("2", true))
	return p
}

func TestBlockIsNotHeldBack(t *testing.T) {
	for name, begin := range map[string]func() *checkingPool{
		"behind a probe": func() *checkingPool {
			p := poolAt(t, 1.5)
			p.submit(p.shareAt(0.8 * networkDifficulty))
			return p
		},
		"after a refused probe": func() *checkingPool {
			p := poolAt(t, 1.5)
			p.submit(p.shareAt(0.8 * networkDifficulty))
			p.answerAll()
			return p
		},
		"for missing a raise": func() *checkingPool {
			p := poolAt(t, 0.5, usualFactor)
			job := p.job
			p.enforcesAtOnce = true
			p.setDifficulty(2 * networkDifficulty)
			p.job = job
			return p
		},
	} {
		p := begin()
		pending := p.shares
		if p.submit(p.shareAt(0.99 * networkDifficulty)); p.shares != pending {
			t.Errorf("%s: a share that is no block was sent", name)
		}
		if p.submit(p.shareAt(1.01 * networkDifficulty)); p.shares != pending+1 {
			t.Errorf("%s: the block was not sent", name)
		}
	}
}

func TestPoolWhoseEveryShareIsABlockCostsNoMoreRejects(t *testing.T) {
	p := poolAt(t, 100)
	p.tooWeak = bareNo
	p.mine(100)
	p.wantExcusedRejects(3)
	p.wantFullCredit()
}

func parityJob(header, height string) string {
	return fmt.Sprintf(`["0x", "0x%s","0x%s","0x%s",%q]`, header, zeroHash, hardTarget, height)
}

func TestParityNodeIsDetectedAndItsOnlyJobIsMined(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, r := newTestClient(t, address+".rig1:x@h:1", ethashRules)
		pipeTo(client, func(c net.Conn, handshake string) {
			switch {
			case strings.Contains(handshake, `"worker"`):
				fmt.Fprintln(c, `{"error":{"code":-32600,"message":"Invalid request"},"id":1}`)
			case strings.Contains(handshake, "mining.subscribe"):
				fmt.Fprintf(c, `{"result":%s,"id":1}`+"\n"+`{"result":true,"id":2}`+"\n", parityJob(someHash, "0x2a"))
			default:
				fmt.Fprintln(c, `{"error":{"code":-32601,"message":"Method not found"},"id":1}`)
			}
		})
		if err := runToFirstJob(t, client, r); err != nil || !r.jobs[0].WholeBlock || r.jobs[0].Height != 42 || r.jobs[0].Target.String() != hardTarget {
			t.Errorf("got %+v: %v", r.jobs, err)
		}
	})
}

func TestParityNodeKeepsABlocksEarlierHeaders(t *testing.T) {
	client, r := newTestClient(t, address+".rig1:x@h:1", ethashRules)
	k := testSessionIn(t, client, r, client.candidates[len(client.candidates)-1])
	k.answer("mining.subscribe", "[]") // The node has no work yet.
	k.answer("mining.authorize", "true")
	var clean []bool
	for _, job := range []string{parityJob(someHash, "0x1"), parityJob(zeroHash, "0x1"), parityJob(someHash, "0x2")} {
		k.hear(`{ "id": 17, "method": "mining.notify", "params": ` + job + ` }`)
		clean = append(clean, k.job.Clean)
	}
	k.submit(shareOf(k.job, 1))
	if submit := k.sent[len(k.sent)-1]; fmt.Sprint(clean) != "[true false true]" || strings.Contains(submit, `"worker"`) || len(k.lines()) > 0 {
		t.Errorf("the jobs are clean %v, and a share is %s; log: %s", clean, submit, &k.log)
	}
}
