package stratum

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/lodeminer/lode/internal/status/statustest"
	"github.com/lodeminer/lode/kernels/quantus"
	"github.com/lodeminer/lode/work"
)

const quantusName = string(work.QuantusStratum)

var (
	quantusRules = quantus.Quantus.Rules
	wideTarget   = easyTarget + someHash
)

func quantusJob(id, header string) string {
	return fmt.Sprintf(`{"job_id":%q,"mining_hash":%q,"extranonce":"0004ee45","target":%q,"difficulty":7}`, id, header, wideTarget)
}

func quantusNotice(job string) string { return notice("job", `{"clean_jobs":true,"job":`+job+`}`) }

func quantusWelcome(extensions, job string) string {
	return `{"id":"L1","status":"OK","extensions":` + extensions + `,"job":` + job + `}`
}

// miningQuantus returns a session that has logged in, and has no job yet.
func miningQuantus(t testing.TB) *testSession {
	t.Helper()
	k := newTestSession(t, "h:1", quantusRules)
	k.answer("login", quantusWelcome("[]", "null"))
	return k
}

func TestQuantusOnTheWire(t *testing.T) {
	k := newTestSession(t, "qzWallet@h:1/rig1", quantusRules, func(p *Pool) { p.Password = "<a&b>" })
	k.wantParams("login", `{"agent":"lode/test","login":"qzWallet/rig1","pass":"<a&b>"}`)
	k.answer("login", quantusWelcome("[]", quantusJob("j", someHash)))
	message, _ := k.job.Space.Template(0)
	if !strings.HasPrefix(fmt.Sprintf("%x", message), someHash+"0004ee45") || k.job.Target.String() != "00fe"+strings.Repeat("ff", 30) {
		t.Errorf("the message is %x, and the target %v", message, k.job.Target)
	}
	share := shareOf(k.job, 0)
	share.Proof = message[quantusRules.HeaderSize:]
	k.submit(share)
	k.wantParams("submit", fmt.Sprintf(`{"id":"L1","job_id":"j","nonce":"%0128x"}`, share.Proof))
}

func TestQuantusJobIsCleanByItsFlagOrElseByItsHeader(t *testing.T) {
	for _, c := range []struct {
		flag, header string
		want         bool
	}{{"true", someHash, true}, {"false", zeroHash, false}, {"null", someHash, false}, {"null", zeroHash, true}} {
		k := miningQuantus(t)
		k.hear(quantusNotice(quantusJob("1", someHash)), strings.Replace(quantusNotice(quantusJob("2", c.header)), "true", c.flag, 1))
		if k.job.ID != "2" || k.job.Clean != c.want {
			t.Errorf("%+v gives %+v", c, k.job)
		}
	}
}

func TestQuantusKeepsAliveWhereThatIsOffered(t *testing.T) {
	for extensions, want := range map[string]int{`["algo","keepalive"]`: 3, `[]`: 0, `null`: 0} {
		synctest.Test(t, func(t *testing.T) {
			k := newTestSession(t, "h:1", quantusRules)
			k.answer("login", quantusWelcome(extensions, quantusJob("j", someHash)))
			for range 3 {
				if k.wait(quantusKeepAlive); want > 0 {
					k.wantParams(keepAliveMethod, `{"id":"L1"}`)
					k.answer(keepAliveMethod, `{"status":"KEEPALIVED"}`)
				}
			}
			if k.wantAlive(); len(k.sent) != 1+want || len(k.pending) > 0 {
				t.Errorf("with the extensions %s, sent %q", extensions, k.sent)
			}
		})
	}
}

func TestQuantusLoginOutlivesABadFirstJob(t *testing.T) {
	k := newTestSession(t, "h:1", quantusRules)
	k.answer("login", quantusWelcome("[]", `{"algo":"rx/0","blob":"0707","job_id":"1","target":"b88d0600"}`))
	if k.hear(quantusNotice(quantusJob("2", someHash))); len(k.jobs) != 1 || !k.ignoredOnce(`"rx/0", not Quantus's; is it a pool for another algorithm?`) {
		t.Errorf("the jobs are %+v; log: %s", k.jobs, &k.log)
	}
}

func TestQuantusLoginNeedsAnID(t *testing.T) {
	for _, result := range []string{`true`, `null`, `{"status":"OK"}`, `{"id":"` + strings.Repeat("a", maxID) + `"}`} {
		k := newTestSession(t, "h:1", quantusRules)
		k.answer("login", result)
		wantError(t, k.end, "login id", "another algorithm")
	}
}

func TestDumpHidesThePasswordOfALoginThatIsTheHandshake(t *testing.T) {
	for _, rules := range []work.Rules{quantusRules, confluxRules} {
		var dump statustest.Recorder
		client, r := newTestClient(t, `wallet:se"cret@h:1`, rules)
		client.options.Dump = dump.Logger()
		testSessionIn(t, client, r, client.candidates[0])
		if shown := fmt.Sprint(dump.Records(slog.LevelDebug)); strings.Contains(shown, "cret") || !strings.Contains(shown, "***") {
			t.Errorf("the dump is %s", shown)
		}
	}
}

func TestQuantusLoginHasANewerJobThanOneSentBeforeIt(t *testing.T) {
	k := newTestSession(t, "h:1", quantusRules)
	k.hear(quantusNotice(quantusJob("old", zeroHash)))
	if k.answer("login", quantusWelcome("[]", quantusJob("new", someHash))); len(k.jobs) != 1 || k.job.ID != "new" {
		t.Errorf("the jobs are %+v", k.jobs)
	}
}

func TestUnsupportedAddressIsARefusedLogin(t *testing.T) {
	for words, want := range map[string]error{
		"Unsupported address format": ErrLogin, "This wallet is not supported": ErrLogin, "Unsupported request": errWrongDialect,
	} {
		k := newTestSession(t, "h:1", quantusRules)
		k.reply("login", refusing(-1, words))
		wantError(t, k.end, want.Error(), words)
	}
}

func TestUnansweredLoginDoubtsTheAlgorithmOnlyOfAPoolThatNeverWorked(t *testing.T) {
	for _, worked := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			k := newTestSession(t, "stratum+ssl://h:1", quantusRules)
			k.confirmed = worked
			k.wait(k.handshakeTimeout)
			err := k.explain(k.session)
			if wantError(t, err, "did not answer login"); strings.Contains(fmt.Sprint(err), "another algorithm") == worked {
				t.Errorf("after work: %t, the error is %v", worked, err)
			}
		})
	}
}
