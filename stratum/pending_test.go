package stratum

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestVerdicts(t *testing.T) {
	for members, want := range map[string]Verdict{
		`"result":true`:                                              {Outcome: Accepted},
		`"error":null,"algo":"x","result":true`:                      {Outcome: Accepted},
		`"result":true,"error":[20,"but"]`:                           {Outcome: Rejected, Reason: "but"},
		`"result":null,"error":[23,"low difficulty"]`:                {Outcome: Rejected, Reason: "low difficulty"},
		`"result":false,"error":[26,"Low difficulty share",null]`:    {Outcome: Rejected, Reason: "Low difficulty share"},
		`"result":false,"error":null,"reject-reason":"Above target"`: {Outcome: Rejected, Reason: "Above target"},
		`"result":false,"error":null,"reject-reason":"Stale"`:        {Outcome: Stale, Reason: "Stale"},
		`"result":false,"error":{"code":23,"message":"text"}`:        {Outcome: Rejected, Reason: "text"},
		`"result":null,"error":{"code":22}`:                          {Outcome: Rejected, Reason: "error 22"},
		`"result":null,"error":["21","gone"]`:                        {Outcome: Stale, Reason: "gone"},
		`"result":null,"error":[20,"Job not found"]`:                 {Outcome: Stale, Reason: "Job not found"},
		`"result":null,"error":[21,"Duplicate share"]`:               {Outcome: Rejected, Reason: "Duplicate share"},
		`"error":"Invalid array size"`:                               {Outcome: Rejected, Reason: "Invalid array size"},
		`"result":{"status":"OK"}`:                                   {Outcome: Accepted},
		`"result":{"status":"OK"},"error":[20,"but"]`:                {Outcome: Rejected, Reason: "but"},
		`"result":{"status":"KO"}`:                                   {Outcome: Rejected, Reason: "KO"},
		`"result":{}`:                                                {Outcome: Rejected},
		`"result":2`:                                                 {Outcome: Rejected},
		`"result":null,"error":""`:                                   {Outcome: Rejected},
		`"result":false`:                                             {Outcome: Rejected},
		`"result":null`:                                              {Outcome: Rejected},
		`"error":"` + strings.Repeat("a", 9999) + `"`:                {Outcome: Rejected, Reason: strings.Repeat("a", maxExcerpt)},
	} {
		k := miningV1(t)
		k.submit(shareOf(k.job, 1))
		k.reply("mining.submit", members)
		if k.wantAlive(); k.lastVerdict().Outcome != want.Outcome || k.lastVerdict().Reason != want.Reason {
			t.Errorf("%.80s gives %v, %q", members, k.lastVerdict().Outcome, k.lastVerdict().Reason)
		}
	}
}

func (k *testSession) outcomes() string {
	var list []string
	for _, v := range k.verdicts {
		list = append(list, fmt.Sprint(v.Share.Nonce, ":", v.Outcome))
	}
	return strings.Join(list, " ")
}

func (k *testSession) wantOutcomes(want string) {
	k.t.Helper()
	if got := k.outcomes(); got != want {
		k.t.Errorf("got %q, want %q", got, want)
	}
}

func TestRepliesArePairedByIDInAnyOrder(t *testing.T) {
	k := miningV1(t)
	k.submit(shareOf(k.job, 1)) // has the id 4
	k.submit(shareOf(k.job, 2))
	k.hear(`{"id":999,"result":true}`, `{"id":"5","result":true}`, notify("2", false), `{"id":5,"result":true}`, `{"id":4,"result":false}`)
	k.wantOutcomes("2:accepted 1:rejected")
}

func TestPoolThatScramblesIDsIsAnsweredInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := miningV1(t)
		k.submit(shareOf(k.job, 1))
		k.submit(shareOf(k.job, 2))
		k.hear(`{"id":999,"result":true}`, `{"id":1,"result":false}`)
		k.wait(unmatchedWait)
		k.submit(shareOf(k.job, 3))
		k.hear(`{"id":999,"result":true}`)
		k.wantOutcomes("1:accepted 2:rejected 3:accepted")
	})
}

func TestSkippedShareIsLostButThePoolIsKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := miningV1(t)
		k.submit(shareOf(k.job, 1))
		k.submit(shareOf(k.job, 2))
		k.answer("mining.submit", "true")
		k.hear(`{"id":999,"result":true}`)
		k.wait(time.Minute)
		k.wantAlive()
		k.wantOutcomes("2:accepted 1:lost")
	})
}

func TestPoolWithABacklogIsWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := miningV1(t)
		for k.hasRoom() {
			k.submit(shareOf(k.job, 1))
		}
		for id := range minWindow {
			k.wait(time.Second)
			k.hear(fmt.Sprintf(`{"id":%d,"result":true}`, 4+id))
		}
		if k.wantAlive(); strings.Count(k.outcomes(), "accepted") != minWindow {
			t.Errorf("got %s", k.outcomes())
		}
	})
}

func TestRareSharesEndTheSessionOnlyIfSeveralInARowGetNoAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := miningV1(t)
		for _, answered := range []bool{false, true, false, false, true, false, false, false} {
			k.wantAlive()
			if k.submit(shareOf(k.job, 1)); answered {
				k.answer("mining.submit", "true")
			}
			k.wait(time.Minute)
		}
		wantError(t, k.end, "did not answer mining.submit")
		k.wantOutcomes("1:lost 1:accepted 1:lost 1:lost 1:accepted 1:lost 1:lost")
	})
}

func TestLateAnswerIsNotTakenForTheNextShares(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := miningV1(t)
		k.submit(shareOf(k.job, 1)) // has the id 4
		k.wait(time.Minute)
		k.submit(shareOf(k.job, 2))
		k.hear(`{"id":4,"result":false}`)
		k.wait(unmatchedWait)
		k.answer("mining.submit", "true")
		k.wantOutcomes("1:lost 2:accepted")
	})
}

func TestDumpHidesThePassword(t *testing.T) {
	for _, password := range []string{"§", `se"cr\et`} {
		client, r := newTestClient(t, "h:1", blockRules, func(p *Pool) { p.Password = password })
		client.options.Dump = r.log.Logger()
		k := testSessionIn(t, client, r, client.candidates[0])
		k.answer("mining.subscribe", subscribed)
		if len(password) > 2 {
			k.hear(notice("client.show_message", `["is it se\"cr\\et?"]`))
		}
		if log := r.log.String(); !strings.Contains(log, "mining.authorize") || !strings.Contains(log, "08000002") ||
			strings.Contains(log, "§") || strings.Contains(log, `"cr`) {
			t.Errorf("the dump is %s", log)
		}
	}
}

func TestPasswordIsHiddenHoweverAPoolEscapesIt(t *testing.T) {
	k := newTestSession(t, "h:1", blockRules, func(p *Pool) { p.Password = `a/b&"c` })
	for _, echo := range []string{`a/b&"c`, `a/b&\"c`, `a/b\u0026\"c`, `a\/b&\"c`} {
		if got := k.redact("bad " + echo + "!"); got != "bad ***!" {
			t.Errorf("%s is shown as %s", echo, got)
		}
	}
}
