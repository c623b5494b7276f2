package failover

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/work"
)

func TestPartialLossIsOneProblemThatSaysWhereTheWorkWent(t *testing.T) {
	for name, c := range map[string]struct {
		mood   mood
		code   status.Code
		within time.Duration
	}{
		"answers one in five":    {mood{Ignored: 0.8}, status.PoolSilent, 40 * second},
		"ignores a third":        {mood{Ignored: 0.33}, status.PoolSilent, time.Minute},
		"answers a third late":   {mood{Late: 0.33}, status.PoolSilent, time.Minute},
		"rejects a third":        {mood{Rejected: 0.33, Reason: "Internal error"}, status.PoolManyRejects, time.Minute},
		"long bursts of stale":   {mood{Burst: 6500 * time.Millisecond, BurstPart: 0.2, Regular: true}, status.PoolManyStale, 70 * second},
		"many short bursts":      {mood{Burst: 3 * second, BurstPart: 0.25}, status.PoolManyStale, 6 * time.Minute},
		"hangs up, logs in late": {mood{HangUpEvery: 8 * second, LoginTime: 3 * second}, status.PoolDown, 4 * time.Minute},
	} {
		r := simulate(t, 1, second/4, 15*time.Minute, []mood{c.mood})
		if len(r.problems) != 1 || r.problems[0].Code != c.code || r.problems[0].at > c.within || !r.minutes[14].problem {
			t.Errorf("%s: the problems were %+v", name, r.problems)
		}
	}
}

func TestMinerDoesNotSwingBetweenPoolsThatPayAlike(t *testing.T) {
	bad := []mood{{Rejected: 0.5}}
	if r := simulate(t, 1, second/4, 20*time.Minute, bad, bad); len(r.moves) > 16 {
		t.Errorf("there were moves at %v", r.moves)
	}
}

func TestStaysAtTheBackupDoubleAndEachReturnCostsAShare(t *testing.T) {
	for _, shareInterval := range []time.Duration{second / 4, 20 * second} {
		r := simulate(t, 1, shareInterval, time.Hour, []mood{{HangUp: 1}}, []mood{{}})
		for i, want := 0, DefaultReturnDelay; i+1 < len(r.moves); i, want = i+2, 2*want {
			if stay := r.moves[i+1] - r.moves[i]; (stay - want).Abs() > second {
				t.Errorf("with a share every %v, a stay lasted %v, want %v", shareInterval, stay, want)
			}
		}
		const returns, firstProof = 8, 5
		if _, sum := paidIn(r.minutes); len(r.moves) != 1+2*returns || sum.found-sum.accepted > firstProof+returns {
			t.Errorf("with a share every %v, %d moves lost %v shares", shareInterval, len(r.moves), sum.found-sum.accepted)
		}
	}
}

func TestSkippedAnswerIsNoReasonToLeaveWhileSharesAreRare(t *testing.T) {
	r := simulate(t, 1, 2*time.Minute, 2*time.Hour, []mood{{Ignored: 0.04}}, []mood{{}})
	if _, sum := paidIn(r.minutes); sum.found == sum.accepted || len(r.moves)+len(r.problems) > 0 {
		t.Errorf("%v of %v were accepted, with moves at %v and the problems %+v", sum.accepted, sum.found, r.moves, r.problems)
	}
}

func TestMiningThatGaveProbesStillCountsAgainstThePool(t *testing.T) {
	probing := rules
	probing.Factor, probing.LargerFactor = 128, 256
	pools := []*fakePool{distantPool("a:1"), distantPool("b:1")}
	pools[0].refuse(always(otherError))
	mine(t, setup{Config: Config{Rules: probing}}, pools, func(m *testMiner) {
		m.running.Go(func() {
			for nonce := range uint64(10 * 20) {
				time.Sleep(second / 20)
				if job := locked(&m.mu, &m.job); job != nil && poolOf(job) == "a:1" {
					m.Submit(t.Context(), work.Share{Template: &work.Template{Job: job, Space: job.Space}, Nonce: 1<<20 + nonce, Hash: work.Hash(job.Target)})
				}
			}
		})
		m.wantMining(pools[1], 8*second)
	})
}

func TestMixedTroubleHasOneBeginningAndFewNames(t *testing.T) {
	for name, m := range map[string]mood{
		"hangs up on every share": {HangUp: 1},
		"rejects nearly all":      {Rejected: 0.97},
		"two equal losses":        {Stale: 0.3, Rejected: 0.3},
	} {
		r := simulate(t, 1, second, time.Hour, []mood{m})
		beganLater := func(p shownProblem) bool { return !p.Since.Equal(r.problems[0].Since) }
		if len(r.problems) == 0 || len(r.problems) > 6 || slices.ContainsFunc(r.problems, beganLater) {
			t.Errorf("%s: the problems were %+v", name, r.problems)
		}
	}
}

func TestRejectsAreExplainedInTheirOwnWordsUntilThePoolMends(t *testing.T) {
	p := distantPool("a:1")
	p.refusal = func(_ *fakeConn, share int) string {
		switch {
		case share > 400:
		case share%8 == 0:
			return otherError
		case share%40 == 1:
			return staleError
		}
		return ""
	}
	mine(t, setup{shareInterval: 15 * second}, []*fakePool{p}, func(m *testMiner) {
		time.Sleep(300 * 15 * second)
		for range 90 {
			time.Sleep(15 * second)
			m.wantSaid("Internal error")
		}
		var cure string
		for problems := m.health().Problems; len(problems) > 0; problems = m.health().Problems {
			cure = problems[0].Cure
			time.Sleep(15 * second)
		}
		if !strings.Contains(cure, "paid well of late") {
			t.Errorf("the last advice was %q", cure)
		}
	})
}

func TestOutageEndsWhileTheBackupIsMinedThoughTheLastShareWasLost(t *testing.T) {
	pools := []*fakePool{distantPool("a:1"), distantPool("b:1")}
	mine(t, setup{Config: Config{ReturnDelay: 5 * time.Minute}, shareInterval: second}, pools, func(m *testMiner) {
		m.wantNoProblem(10 * second)
		pools[0].refuse(always(staleError))
		time.Sleep(2 * second)
		pools[0].fail(unreachable)
		m.wantMining(pools[1], 5*second)
		time.Sleep(10 * second)
		pools[0].refuse(nil)
		pools[0].set(healthy)
		m.wantHealth("degraded b:1/pool_backup_in_use/reduces", 10*second, 4*time.Minute)
	})
}
