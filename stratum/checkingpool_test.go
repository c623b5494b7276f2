package stratum

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/statustest"
	"github.com/lodeminer/lode/work"
)

const nompSubscribed = `[[["mining.notify","deadbeefcafebabe01"]],"01",4]`

// These are what a checkingPool may do with a share.
const (
	acceptance    = `"result":true`
	lowDifficulty = `"error":[23,"low difficulty share"]`
	bareNo        = `"result":false`
	jobNotFound   = `"error":[21,"job not found"]`
	silence       = "silence"
	hangingUp     = "a hang-up"
)

// A checkingPool judges Keccak shares by their hashes. Its miner is fast: it
// finds many shares before any is answered.
type checkingPool struct {
	*testSession
	random       *rand.Rand
	subscription string
	heard        int // the number of the last request that it has dealt with

	trueFactor float64
	enforced   float64 // the difficulty that it judges and credits by
	tolerated  float64 // a lower difficulty that it also accepts, or 0
	tooWeak    string  // its answer to a share that misses those
	refuseAll  string  // if set, its answer to every share
	strays     float64 // the chance that it refuses a good share

	found    int
	rejects  int     // of shares that were too weak
	credited float64 // hashes
	hashed   float64
}

func usualFactor(p *Pool) { p.DiffFactor = big.NewRat(1, 1) }

func newCheckingPool(t *testing.T, seed uint64, factor float64, edits ...func(*Pool)) *checkingPool {
	client, r := newTestClient(t, "h:1", keccakRules, edits...)
	p := &checkingPool{testSession: &testSession{t: t, recorder: r, session: &session{Client: client}}}
	p.random, p.trueFactor, p.tooWeak = rand.New(rand.NewPCG(seed, 1)), factor, lowDifficulty
	return p
}

// connect starts a new session of the same client, at difficulty 8.
func (p *checkingPool) connect(subscription string) *checkingPool {
	p.testSession = testSessionIn(p.t, p.Client, p.recorder, dialects[0])
	p.subscription, p.heard, p.tolerated = subscription, 0, 0
	p.answer("mining.subscribe", subscription)
	p.setDifficulty(8)
	p.hear(notify("1", true))
	p.answer("mining.authorize", "true")
	return p
}

// reconnect hangs up, unless the session has ended by itself, and connects again.
func (p *checkingPool) reconnect() {
	if p.end == nil {
		p.hangUp(errHungUp)
	}
	p.abandonRequests()
	p.connect(p.subscription)
}

func (p *checkingPool) announce(difficulty float64) {
	p.hear(notice("mining.set_difficulty", fmt.Sprintf("[%v]", difficulty)))
}

func (p *checkingPool) setDifficulty(difficulty float64) {
	p.enforced = difficulty
	p.announce(difficulty)
}

// shareAt returns a share of the present job that has a difficulty under the usual factor.
func (p *checkingPool) shareAt(difficulty float64) work.Share {
	hash := keccakRules.Target(new(big.Rat).SetFloat64(difficulty))
	return work.Share{Template: &work.Template{Job: p.job, Space: p.job.Space}, Hash: work.Hash(hash)}
}

// find submits some shares, or fewer if the session has no room.
func (p *checkingPool) find(shares int) {
	for ; shares > 0 && p.hasRoom(); shares-- {
		p.found, p.hashed = p.found+1, p.hashed+p.job.Target.Hashes()
		p.submit(p.shareAt(keccakRules.Difficulty(work.Hash(p.job.Target)) / (1 - p.random.Float64())))
	}
}

func (p *checkingPool) fillWindow() { p.find(maxWindow) }

func (p *checkingPool) judge(share work.Share) string {
	strength := keccakRules.Difficulty(share.Hash) * p.trueFactor / keccakRules.Factor
	switch {
	case p.refuseAll != "":
		return p.refuseAll
	case !p.isLive(share.Template.Job) && p.subscription == nompSubscribed:
		return jobNotFound
	case !p.isLive(share.Template.Job):
		return acceptance // as yiimp does
	case strength < min(p.enforced, cmp.Or(p.tolerated, p.enforced)):
		p.rejects++
		return p.tooWeak
	case p.random.Float64() < p.strays:
		return []string{lowDifficulty, bareNo, silence}[p.random.IntN(3)]
	}
	p.credited += work.Rules{Factor: p.trueFactor}.Target(new(big.Rat).SetFloat64(p.enforced)).Hashes()
	return acceptance
}

// answerAll deals with each share in turn, including those that its answers bring.
func (p *checkingPool) answerAll() {
	for {
		i := slices.IndexFunc(p.pending, func(r *pendingRequest) bool { return r.share != nil && r.number > p.heard })
		if i < 0 {
			return
		}
		request := p.pending[i]
		switch p.heard = request.number; p.judgeAndAnswer(request) {
		case hangingUp:
			p.reconnect()
		case silence:
			p.pass(p.options.ResponseTimeout / 8)
		}
	}
}

func (p *checkingPool) judgeAndAnswer(request *pendingRequest) string {
	answer := p.judge(*request.share)
	if answer != silence && answer != hangingUp {
		p.hear(fmt.Sprintf(`{"id":%d,%s}`, request.id, answer))
	}
	return answer
}

// pass lets time go by, and connects again if the session gives up on the pool.
func (p *checkingPool) pass(d time.Duration) {
	if p.wait(d); p.end != nil {
		p.reconnect()
	}
}

func (p *checkingPool) mine(shares int) {
	for goal := p.found + shares; p.found < goal; {
		p.find(min(goal-p.found, minWindow))
		p.answerAll()
	}
}

// wantFactors checks the changes of factor that the operator is told of.
func (p *checkingPool) wantFactors(want ...float64) {
	p.t.Helper()
	var got []float64
	for _, changed := range statustest.Events[event.FactorChanged](&p.log) {
		got = append(got, changed.Factor)
	}
	if !slices.Equal(got, want) {
		p.t.Errorf("the factor became %v, want %v", got, want)
	}
}

// wantExcusedRejects checks that each share was accepted, or else was corrected or a probe.
func (p *checkingPool) wantExcusedRejects(most int) {
	p.t.Helper()
	for _, v := range p.verdicts {
		if (v.Corrected || v.Probe) != (v.Outcome != Accepted) {
			p.t.Fatalf("a share was %v; Corrected is %t, and Probe %t", v.Outcome, v.Corrected, v.Probe)
		}
	}
	if p.rejects > most {
		p.t.Errorf("the pool rejected %d shares", p.rejects)
	}
}

func (p *checkingPool) wantFullCredit() {
	p.t.Helper()
	p.credited, p.hashed = 0, 0
	if p.mine(50); math.Abs(p.credited/p.hashed-1) > 1e-6 {
		p.t.Errorf("the pool credits %.3f of the work", p.credited/p.hashed)
	}
}

// hasTrueFactor reports whether the miner's job has the pool's own target.
func (p *checkingPool) hasTrueFactor() bool {
	return p.job.Target == work.Rules{Factor: p.trueFactor}.Target(new(big.Rat).SetFloat64(p.job.Difficulty))
}
