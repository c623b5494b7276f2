package stratum

import (
	"cmp"
	"fmt"
	"log/slog"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/statustest"
	"github.com/lodeminer/lode/work"
)

const (
	nompSubscribed = `[[["mining.notify","deadbeefcafebabe01"]],"01",4]`
	lowDifficulty  = `"error":[23,"low difficulty share"]`
)

// A checkingPool judges Keccak shares by their hashes. Its miner is as fast as
// can be: it sends all that the session has room for before any is answered.
type checkingPool struct {
	*testSession
	random *rand.Rand

	trueFactor float64
	enforced   float64 // the difficulty that it judges and credits by
	tooWeak    string  // its answer to a share that misses that
	refuseAll  string  // if set, its answer to every share
	rejects    int
	credited   float64 // hashes
	hashed     float64
}

func newCheckingPool(t *testing.T, seed uint64, factor float64, edits ...func(*Pool)) *checkingPool {
	client, r := newTestClient(t, "h:1", keccakRules, edits...)
	p := &checkingPool{testSession: &testSession{t: t, recorder: r, session: &session{Client: client}}}
	p.random, p.trueFactor, p.tooWeak = rand.New(rand.NewPCG(seed, 1)), factor, lowDifficulty
	return p
}

// connect starts a new session of the same client, at difficulty 8.
func (p *checkingPool) connect(subscription string) *checkingPool {
	p.testSession = testSessionIn(p.t, p.Client, p.recorder, dialects[0])
	p.answer("mining.subscribe", subscription)
	p.setDifficulty(8)
	p.hear(notify("1", true))
	p.answer("mining.authorize", "true")
	return p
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
	share := shareOf(p.job, 1)
	share.Hash = work.Hash(keccakRules.Target(new(big.Rat).SetFloat64(difficulty)))
	return share
}

func (p *checkingPool) fillWindow() {
	for p.hasRoom() {
		p.hashed += p.job.Target.Hashes()
		p.submit(p.shareAt(keccakRules.Difficulty(work.Hash(p.job.Target)) / (1 - p.random.Float64())))
	}
}

func (p *checkingPool) answerAll() {
	target := work.Rules{Factor: p.trueFactor}.Target(new(big.Rat).SetFloat64(p.enforced))
	for _, request := range slices.Clone(p.pending) {
		if request.share == nil {
			continue
		}
		answer := cmp.Or(p.refuseAll, p.tooWeak)
		if p.refuseAll == "" && target.Accepts(request.share.Hash) {
			answer, p.credited = `"result":true`, p.credited+target.Hashes()
		} else {
			p.rejects++
		}
		p.hear(fmt.Sprintf(`{"id":%d,%s}`, request.id, answer))
	}
}

func (p *checkingPool) mine(shares int) {
	for goal := len(p.verdicts) + shares; len(p.verdicts) < goal; {
		p.fillWindow()
		p.answerAll()
	}
}

// wantFactors checks the changes of factor, each of which is one line of the log.
func (p *checkingPool) wantFactors(want ...int64) {
	p.t.Helper()
	var got []int64
	for _, changed := range statustest.Events[event.FactorChanged](&p.log) {
		got = append(got, int64(changed.Factor))
	}
	if others := len(p.lines()) - len(p.log.Records(slog.LevelWarn)) - len(got); !slices.Equal(got, want) || others > 0 {
		p.t.Errorf("the factor became %v, want %v; log: %s", got, want, &p.log)
	}
}

func (p *checkingPool) wantCorrectedRejects(most int) {
	p.t.Helper()
	for _, v := range p.verdicts {
		if v.Corrected != (v.Outcome != Accepted) {
			p.t.Fatalf("a share was %v, and Corrected is %t", v.Outcome, v.Corrected)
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

func TestNOMPCreditsAllTheWork(t *testing.T) {
	p := newCheckingPool(t, 0, 256)
	for range 2 {
		p.connect(nompSubscribed).wantFullCredit()
	}
	p.wantFactors(256)
	p.wantCorrectedRejects(0)
	if p.fillWindow(); p.shares < minWindow {
		t.Errorf("once the factor is proved, still only %d shares may be pending", p.shares)
	}
}

func TestForkOfNOMPCostsThreeRejectsInARun(t *testing.T) {
	for seed := range uint64(12) {
		p := newCheckingPool(t, seed, 128)
		p.tooWeak = []string{lowDifficulty, `"result":false`, `"error":[20,"Invalid share"]`}[seed%3]
		for range 4 {
			p.connect(nompSubscribed).mine(1 + int(seed%2)*30)
		}
		p.mine(30)
		p.wantFactors(256, 128)
		p.wantCorrectedRejects(3)
		p.wantFullCredit()
	}
}

func TestEasySharesAreNotSentOnceTheFactorIsTakenBack(t *testing.T) {
	p := newCheckingPool(t, 0, 128).connect(nompSubscribed)
	easy, good := p.shareAt(5), p.shareAt(9)
	p.mine(30)
	if p.submit(easy); p.shares != 0 || p.lastVerdict().Outcome != Stale || !p.lastVerdict().Corrected {
		t.Errorf("an easy share gives %+v", p.lastVerdict())
	}
	if p.submit(good); p.shares != 1 || p.job.Clean || p.job.ID != "1" {
		t.Errorf("a good share of the job before %+v was not sent", p.job)
	}
}

func TestFactorIsLeftAloneUnlessThePoolIsNOMPAndNothingIsSet(t *testing.T) {
	one := big.NewRat(1, 1)
	for name, c := range map[string]struct {
		edit         func(*Client)
		subscription string
		advice       bool
	}{
		"another pool":      {func(*Client) {}, subscribed, false},
		"another algorithm": {func(c *Client) { c.options.Rules = blockRules }, nompSubscribed, false},
		"-f 1":              {func(c *Client) { c.pool.DiffFactor = one }, nompSubscribed, true},
		"-m 1":              {func(c *Client) { c.pool.DiffMultiplier = one }, nompSubscribed, true},
		"-f 2":              {func(c *Client) { c.pool.DiffFactor = big.NewRat(2, 1) }, nompSubscribed, false},
	} {
		p := newCheckingPool(t, 0, 256)
		c.edit(p.Client)
		p.connect(c.subscription).wantFactors()
		want := p.options.Rules.Target(new(big.Rat).Quo(big.NewRat(8, 1), p.pool.Scale()))
		if p.job.Target != want || (statustest.Events[event.FactorAdvised](&p.log) != nil) != c.advice {
			t.Errorf("%s: the target is %v, and the log %q", name, p.job.Target, &p.log)
		}
	}
}

func TestOtherRejectsDoNotCostNOMPsFactor(t *testing.T) {
	outage := func(answer string) func(*checkingPool) {
		return func(p *checkingPool) { p.refuseAll = answer; p.mine(18); p.refuseAll = "" }
	}
	for name, trouble := range map[string]func(*checkingPool){
		"every share refused":  outage(`"error":[20,"Other"]`),
		"every share too weak": outage(lowDifficulty),
		"every share stale":    outage(`"error":[21,"job not found"]`),
		"duplicates":           outage(`"error":[22,"duplicate share"]`),
		"a raised difficulty":  func(p *checkingPool) { p.setDifficulty(32); p.mine(20) },
		"jobs that have ended": func(p *checkingPool) {
			for range 5 {
				p.submit(p.shareAt(5))
				p.hear(notify("1", true))
				p.reply("mining.submit", lowDifficulty)
			}
		},
		"a stray one now and then": func(p *checkingPool) {
			for range 5 {
				p.submit(p.shareAt(5))
				p.reply("mining.submit", lowDifficulty)
				p.mine(60)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(8) {
				p := newCheckingPool(t, seed, 256).connect(nompSubscribed)
				p.mine(int(seed%2) * 60)
				trouble(p)
				p.wantFullCredit()
			}
		})
	}
}

// NOMP still accepts shares at the difficulty before the last change.
func TestSharesAcceptedAtAnEarlierDifficultyProveNothing(t *testing.T) {
	p := newCheckingPool(t, 0, 128).connect(nompSubscribed)
	p.announce(16)
	p.hear(notify("2", false))
	p.mine(100)
	p.enforced = 16
	p.mine(30)
	p.wantFactors(256, 128)
	p.wantCorrectedRejects(3)
}

func TestForkThatHangsUpOnEasySharesLosesTheFactor(t *testing.T) {
	p := newCheckingPool(t, 0, 128)
	for range maxRiskedRejects {
		p.connect(nompSubscribed).submit(p.shareAt(5))
		p.hangUp(errHungUp)
	}
	p.connect(nompSubscribed).wantFullCredit()
	p.wantFactors(256, 128)
}

func TestUnansweredEasySharesCountOnlyAtAPoolThatAnswersOthers(t *testing.T) {
	for _, answersOthers := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			p := newCheckingPool(t, 0, 128)
			for range maxRiskedRejects {
				p.connect(nompSubscribed).submit(p.shareAt(5))
				if p.submit(p.shareAt(9)); answersOthers {
					p.answer("mining.submit", "true")
				}
				p.wait(p.options.ResponseTimeout)
				p.abandonRequests()
			}
			if p.connect(nompSubscribed); p.factor.applied == answersOthers {
				t.Errorf("with answersOthers %t, the log has: %s", answersOthers, &p.log)
			}
		})
	}
}
