package stratum

import (
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/lodeminer/lode/kernels/octopus"
	"github.com/lodeminer/lode/work"
)

const confluxName = string(work.ConfluxStratum)

var confluxRules = octopus.Octopus.Rules

// confluxJob returns a job whose header is made from its height.
func confluxJob(id string, height uint64, bound string) string {
	return notice("mining.notify", fmt.Sprintf(`[%q,"%d","0x%064[2]x",%q]`, id, height, bound))
}

// withMember adds a member to a message.
func withMember(line, member string) string { return "{" + member + "," + line[1:] }

// miningConflux returns a session that has logged in, and has no job yet.
func miningConflux(t testing.TB) *testSession {
	t.Helper()
	k := newTestSession(t, "h:1", confluxRules)
	k.wantParams("mining.subscribe", `["wallet.rig1","x"]`)
	k.answer("mining.subscribe", "true")
	return k
}

func TestConfluxBoundMayHaveAnyLength(t *testing.T) {
	k := miningConflux(t)
	for digits := 1; digits <= 64; digits++ {
		bound := new(big.Int).Lsh(big.NewInt(2), uint(4*(digits-1)))
		k.hear(confluxJob("1", 5, fmt.Sprintf("%#x", bound)))
		if want := work.NewTarget(bound.Sub(bound, big.NewInt(1))); k.job.Target != want {
			t.Errorf("a bound of %d digits gives %v, want %v", digits, k.job.Target, want)
		}
	}
}

func TestConfluxNotificationIsNoAnswerWhateverItsID(t *testing.T) {
	k := miningConflux(t)
	k.hear(confluxJob("1", 5, "0xff"))
	k.submit(shareOf(k.job, 7))
	sent := len(k.sent)
	k.hear(strings.Replace(confluxJob("2", 6, "0xff"), "null", string(k.last("mining.submit").ID), 1))
	if k.job.ID != "2" || len(k.verdicts) > 0 || len(k.sent) > sent {
		t.Fatalf("the job is %s, the verdicts are %+v, and %q were sent", k.job.ID, k.verdicts, k.sent)
	}
	k.answer("mining.submit", "[true]")
	k.wantOutcomes("7:accepted")
}

func TestConfluxJobsMayComeTwiceASecond(t *testing.T) {
	const jobs, repeats = 1000, 3
	k := miningConflux(t)
	k.hear(confluxJob("first", 1, "0xff"))
	late := shareOf(k.job, 7)
	k.Submit(t.Context(), late)
	for height := range uint64(jobs) {
		k.hear(strings.Repeat(confluxJob(fmt.Sprint(height), height+2, "0xff"), repeats))
	}
	if len(k.jobs) != 1+jobs || len(k.lines()) > 0 || len(k.sent) != 1 || len(k.tasks) != 1 {
		t.Errorf("%d jobs were issued, %d lines sent and %d tasks kept; log: %s", len(k.jobs), len(k.sent), len(k.tasks), &k.log)
	}
	if share, ok := k.queue.take(); !ok || share.Template != late.Template {
		t.Errorf("a share of an earlier height was dropped: %+v", k.verdicts)
	}
}

func TestConfluxExtranonceComesWithTheJob(t *testing.T) {
	k := miningConflux(t)
	for _, step := range []struct{ xn, nonce string }{
		{`null`, "0000000000000007"}, {`"30"`, "3000000000000007"}, {`"30f1"`, "30f1000000000007"}, {`null`, "30f1000000000007"},
	} {
		k.hear(withMember(confluxJob("1", 5, "0xff"), `"xn":`+step.xn))
		k.submit(shareOf(k.job, 7))
		k.wantParams("mining.submit", fmt.Sprintf(`["wallet.rig1","1","0x%s","0x%064x"]`, step.nonce, 5))
	}
}

func TestConfluxNodeIsToldFromAPool(t *testing.T) {
	header := fmt.Sprintf("0x%064x", 5)
	for _, c := range []struct {
		number, id string
		node       bool
	}{{"18", header, true}, {"18", "1", false}, {"0", header, false}, {"null", header, false}} {
		k := miningConflux(t)
		if k.hear(strings.Replace(confluxJob(c.id, 5, "0xff"), "null", c.number, 1)); k.job.WholeBlock != c.node {
			t.Errorf("%+v gives %+v", c, k.job)
		}
	}
}
