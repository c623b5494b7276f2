package stratum

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestDifficultyEnforcedAtOnceCostsThreeRejects(t *testing.T) {
	for seed := range uint64(8) {
		p := newCheckingPool(t, seed, 128, usualFactor).connect(subscribed)
		p.tooWeak = []string{`"result":false,"error":{"code":23,"message":"low difficulty share"}`, `"result":false`}[seed%2]
		late := p.shareAt(9)
		p.setDifficulty(512)
		p.mine(20)
		p.submit(late)
		p.wantFullCredit()
		p.wantExcusedRejects(3)
		if first := p.jobs[0]; len(p.jobs) != 2 || p.job.Difficulty != 512 || p.job.Clean || p.job.ID != first.ID || p.job.Space != first.Space {
			t.Errorf("after %+v came %+v", first, p.jobs[1:])
		}
	}
}

func TestPoolThatEnforcesAtOnceIsRemembered(t *testing.T) {
	p := newCheckingPool(t, 0, 128, usualFactor)
	for range 3 {
		p.connect(subscribed).setDifficulty(512)
		p.mine(20)
	}
	p.wantExcusedRejects(3)
	if p.announce(2); p.job.Difficulty != 512 {
		t.Errorf("a lower difficulty did not wait for the next job")
	}
}

func TestPoolThatJudgesByTheJobKeepsItsDifficultyUntilTheNext(t *testing.T) {
	p := newCheckingPool(t, 0, 128, usualFactor).connect(subscribed)
	p.announce(512)
	p.submit(p.shareAt(9))
	p.reply("mining.submit", `"error":[22,"duplicate share"]`)
	p.wantFullCredit()
	if p.fillWindow(); len(p.jobs) != 1 || p.shares < minWindow {
		t.Errorf("%d jobs, and room for %d shares", len(p.jobs), p.shares)
	}
}

func TestReissuedJobDoesNotPutOffTheJobTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newCheckingPool(t, 0, 128, usualFactor).connect(subscribed)
		p.options.JobTimeout = time.Minute
		p.wait(30 * time.Second)
		p.setDifficulty(512)
		p.mine(20)
		p.wait(30 * time.Second)
		wantError(t, p.end, "no new job")
	})
}
