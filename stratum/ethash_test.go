package stratum

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lodeminer/lode/kernels/ethash"
	"github.com/lodeminer/lode/work"
)

const (
	seedOfEpoch1 = "290decd9548b62a8d60345a988386fc84ba6bc95484008f6362f93160ef3e563"
	address      = "0x1111111111111111111111111111111111111111"
	welcome      = `{"proto":"EthereumStratum/2.0.0","encoding":"plain","timeout":"b4"}`
)

var someMix = "0x" + strings.Repeat("cd", 32)

func pushed(header, seed, rest string) string {
	return fmt.Sprintf(`{"id":0,"result":["0x%s","0x%s",%s]}`, header, seed, rest)
}

func miningEthProxy(t testing.TB, url string) *testSession {
	k := newTestSession(t, url, ethashRules)
	k.answer("eth_submitLogin", "true")
	k.hear(pushed(someHash, zeroHash, `"0xff"`))
	return k
}

func miningEIP1571(t testing.TB, rules work.Rules) *testSession {
	k := newTestSession(t, "stratum3+tcp://pool.example:1234", rules)
	k.answer("mining.hello", welcome)
	k.answer("mining.subscribe", `"s-1"`)
	k.answer("mining.authorize", `"w-1"`)
	k.hear(notice("mining.set", `{"epoch":"1","target":"112e0be","algo":"ethash","extranonce":"af4"}`),
		notice("mining.notify", `["j","1d4c0","`+someHash+`","0"]`))
	return k
}

func TestEthProxySplitsOnlyAnAddressFromItsWorker(t *testing.T) {
	for url, want := range map[string]string{
		address + ".rig1:x@h:1":        `["` + address + `","x"],"worker":"rig1"}`,
		"acct.246891.rig1:x@h:1":       `["acct.246891.rig1","x"]}`,
		"W:x@h:1/rig1/me@mail.example": `["W/rig1/me@mail.example","x"]}`,
	} {
		if k := newTestSession(t, "stratum1+tcp://"+url, ethashRules); !strings.HasSuffix(k.sent[0], want+"\n") {
			t.Errorf("%s sends %s", url, k.sent[0])
		}
	}
}

func TestEthProxyJobs(t *testing.T) {
	k := miningEthProxy(t, "stratum1+tcp://h:1")
	k.submit(shareOf(k.job, 1))
	k.wantParams("eth_submitWork", `["0x0000000000000001","0x`+someHash+`","`+someMix+`"]`)
	k.hear(
		pushed(someHash, zeroHash, `"0xff"`),                                         // the same again
		strings.Replace(pushed(zeroHash, zeroHash, `"0xff"`), `"id":0`, `"id":3`, 1), // under the share's id
		pushed(someHash, someHash, `"0xff"`),
		pushed(someHash, zeroHash, `"0x0"`),
		pushed(someHash, zeroHash, `"0x1`+zeroHash+`"`),
		pushed(someHash, seedOfEpoch1, `"0xff"`),
		pushed(zeroHash, seedOfEpoch1, `"0xff","0x7531"`),
	)
	var clean []bool
	for _, job := range k.jobs {
		clean = append(clean, job.Clean)
	}
	if fmt.Sprint(clean) != "[true false true true]" || k.job.Target != (work.Target{31: 0xff}) {
		t.Errorf("the jobs are clean %v, and the last target is %v", clean, k.job.Target)
	}
	if k.jobs[0].Height != 0 || k.job.Height != 0x7531 || k.job.Epoch.Number != 1 {
		t.Errorf("the first height is %d, and the last job %+v", k.jobs[0].Height, k.job)
	}
	k.answer("eth_submitWork", "false")
	k.wantOutcomes("1:stale")
}

func TestHashrateIsReportedUntilThePoolObjects(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := miningEthProxy(t, "stratum1+tcp://h:1")
		k.wait(firstReport + reportPeriod)
		k.wantParams("eth_submitHashrate", fmt.Sprintf(`["0x1234","0x%x"]`, k.hashrateID))
		k.reply("eth_submitHashrate", `"error":{"code":-3,"message":"Method not found"}`)
		k.wait(time.Minute)
		if k.wantAlive(); strings.Count(strings.Join(k.sent, ""), "Hashrate") != 2 {
			t.Errorf("sent %q", k.sent)
		}
	})
}

func TestNiceHashKeepsInsideTheExtranonce(t *testing.T) {
	k := newTestSession(t, "stratum2+tcp://h:1", ethashRules)
	k.wantParams("mining.subscribe", `["lode/test","EthereumStratum/1.0.0"]`)
	k.answer("mining.subscribe", `[["mining.notify","1","EthereumStratum/1.0.0"],"f72e"]`)
	k.answer("mining.authorize", "true")
	for _, c := range []struct{ next, nonce, suffix string }{
		{"abc", "f72e000000000001", "000000000001"},
		{zeroHash, "abc0000000000001", "0000000000001"},
		{"", "abc0000000000001", "0000000000001"},
		{"", "0000000000000001", "0000000000000001"},
	} {
		k.hear(notice("mining.notify", `["j","`+zeroHash+`","`+someHash+`",true]`), notice("mining.set_extranonce", `["`+c.next+`"]`))
		share := shareOf(k.job, 1)
		k.submit(share)
		if k.wantParams("mining.submit", `["wallet.rig1","j","`+c.suffix+`"]`); fmt.Sprintf("%016x", share.Nonce) != c.nonce {
			t.Errorf("the nonce is %016x, want %s", share.Nonce, c.nonce)
		}
	}
	k.hear(notice("mining.notify", `["bad seed","`+someHash+`","`+someHash+`",true]`))
	if k.job.ID != "j" || k.job.Target.String() != targetOfOne {
		t.Errorf("got %+v", k.job)
	}
}

func TestEthashStratum(t *testing.T) {
	client, r := newTestClient(t, "h:1", ethashRules)
	k := testSessionIn(t, client, r, client.candidates[len(client.candidates)-1])
	k.wantParams("mining.subscribe", "[]")
	k.answer("mining.subscribe", "null")
	k.answer("mining.authorize", "true")
	k.hear(notice("mining.notify", `["j","0x`+someHash+`","0x`+seedOfEpoch1+`","0xfff"]`))
	k.submit(shareOf(k.job, 1))
	k.wantParams("mining.submit", `["wallet.rig1","j","0x0000000000000001","0x`+someHash+`","`+someMix+`"]`)
	if k.job.Target != (work.Target{30: 0xf, 31: 0xff}) || strings.Count(strings.Join(k.sent, ""), `"jsonrpc":"2.0"`) != 3 {
		t.Errorf("got %+v, sent %q", k.job, k.sent)
	}
}

func TestEIP1571OnTheWire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := miningEIP1571(t, ethashRules)
		k.lastID = math.MaxUint16
		k.submit(shareOf(k.job, 1))
		want := `{"id":1,"method":"mining.hello","params":{"agent":"lode/test","host":"pool.example","port":"4d2","proto":"EthereumStratum/2.0.0"}}
{"id":2,"method":"mining.subscribe"}
{"id":3,"method":"mining.authorize","params":["wallet.rig1","x"]}
{"id":1,"method":"mining.submit","params":["j","0000000000001","w-1"]}
`
		if got := strings.Join(k.sent, ""); got != want {
			t.Errorf("sent\n%swant\n%s", got, want)
		}
		k.reply("mining.submit", "")
		k.wait(179 * time.Second)
		k.wantParams("mining.hashrate", `["1234","w-1"]`)
		k.wantParams("mining.noop", "")
		k.wantOutcomes(fmt.Sprint(uint64(0xaf40000000000001), ":accepted"))

		k.hear(notice("mining.reconnect", `{"host":"pool.example","port":"d80","resume":"1"}`))
		if redirect, _ := errors.AsType[*RedirectError](k.end); redirect == nil || redirect.Address != "pool.example:3456" {
			t.Errorf("ended with %v", k.end)
		}
	})
}

func TestEIP1571Codes(t *testing.T) {
	for code, want := range map[int]struct {
		outcome Outcome
		ends    bool
	}{202: {Accepted, false}, 301: {Rejected, true}, 406: {Rejected, false}, 500: {Rejected, true}} {
		k := miningEIP1571(t, ethashRules)
		k.submit(shareOf(k.job, 1))
		k.reply("mining.submit", fmt.Sprintf(`"error":{"code":%d,"message":"remark"}`, code))
		if k.lastVerdict().Outcome != want.outcome || (k.end != nil) != want.ends {
			t.Errorf("%d gives %v, and the end %v", code, k.lastVerdict().Outcome, k.end)
		}
	}
}

func TestEIP1571Epochs(t *testing.T) {
	wantEpoch := func(k *testSession, want int) {
		t.Helper()
		if epoch, err := k.options.Rules.Epochs.OfSeed(k.job.Epoch.Seed); err != nil || epoch != k.job.Epoch || epoch.Number != want {
			t.Errorf("got epoch %d (%v), want %d", epoch, err, want)
		}
	}
	wantEpoch(miningEIP1571(t, ethash.Etchash.Rules), 2) // by the height, 120,000
	k := miningEIP1571(t, ethashRules)
	wantEpoch(k, 1) // as it was set
	k.hear(notice("mining.set", `{"epoch":"ffffffffffff"}`), notice("mining.notify", `["k","ffffffffffffffff","`+someHash+`","1"]`))
	wantEpoch(k, 1)
	k.hear(notice("mining.set", `{"target":"0","extranonce":""}`), notice("mining.notify", `["l","1d4c0","`+someHash+`","1"]`))
	wantEpoch(k, 4)
	if first := k.jobs[0]; k.job.Target != first.Target || k.job.Space.Key() != first.Space.Key() {
		t.Errorf("a bad setting changed %+v to %+v", first, k.job)
	}
}

func TestEIP1571HangsUp(t *testing.T) {
	k := newTestSession(t, "stratum3+tcp://h:1", ethashRules)
	k.answer("mining.hello", strings.Replace(welcome, "plain", "gzip", 1))
	wantError(t, k.end, "gzip")
	k = newTestSession(t, "stratum3+tcp://h:1", ethashRules)
	k.answer("mining.hello", welcome)
	k.answer("mining.subscribe", `"s-1"`)
	k.answer("mining.authorize", `"`+strings.Repeat("w", maxID+1)+`"`)
	wantError(t, k.end, "token")
	k = miningEIP1571(t, ethashRules)
	k.hear(`{"method":"mining.bye"}`)
	wantError(t, k.end, "goodbye")
}

func TestGetworkPollsAtOnceAfterARefusal(t *testing.T) {
	k := newTestSession(t, "http://pool.example", ethashRules)
	k.answer("eth_getWork", `["0x`+someHash+`","0x`+zeroHash+`","0xffff"]`)
	for _, result := range []string{"true", "false"} {
		k.submit(shareOf(k.job, 1))
		k.answer("eth_submitWork", result)
		if polled := k.isPending("eth_getWork"); polled != (result == "false") {
			t.Errorf("after %s, polled is %t", result, polled)
		}
	}
}

func TestEthProxyTakesNotifyOnlyWithATarget(t *testing.T) {
	k := miningEthProxy(t, "stratum1+tcp://h:1")
	for _, end := range []string{``, `,true`, `,"1"`, `,"7531",true`} {
		k.hear(notice("mining.notify", `["`+someHash+`","`+zeroHash+`","`+strings.Repeat("12", 32)+`"`+end+`]`))
	}
	if len(k.jobs) != 1 || len(k.lines()) > 0 {
		t.Fatalf("NiceHash's jobs give %+v; log: %s", k.job, &k.log)
	}
	k.hear(notice("mining.notify", `["j","0x`+seedOfEpoch1+`","0x`+zeroHash+`","0xfff",true]`))
	k.submit(shareOf(k.job, 1))
	k.wantParams("eth_submitWork", `["0x0000000000000001","0x`+seedOfEpoch1+`","`+someMix+`"]`)
	if k.job.Target != (work.Target{30: 0xf, 31: 0xff}) || !k.job.Clean {
		t.Errorf("got %+v", k.job)
	}
}

func TestEthProxyLoginMayBeAnsweredWithAJob(t *testing.T) {
	k := newTestSession(t, "stratum1+tcp://h:1", ethashRules)
	k.hear(pushed(zeroHash, zeroHash, `"0xff"`))
	if len(k.jobs) != 0 {
		t.Fatal("a pushed job was taken for the answer to the login")
	}
	if k.answer("eth_submitLogin", `["0x`+someHash+`","0x`+zeroHash+`","0xff"]`); len(k.jobs) != 1 || k.job.ID != someHash[:8] {
		t.Errorf("got %+v", k.jobs)
	}
}

func TestEthProxyAsksAgainWhileThereIsNoWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := newTestSession(t, "stratum1+tcp://h:1", ethashRules)
		k.answer("eth_submitLogin", "true")
		k.reply("eth_getWork", `"error":{"code":0,"message":"Work not ready"}`)
		k.wait(pushWait)
		if !k.isPending("eth_getWork") {
			t.Errorf("sent %q", k.sent)
		}
	})
}

func TestGetworkAtANodeThatDoesNotMineEndsAtOnce(t *testing.T) {
	k := newTestSession(t, "http://h", ethashRules)
	k.reply("eth_getWork", `"error":{"code":-32601,"message":"no such call"}`)
	wantError(t, k.end, "no such call")
}

func TestEIP1571LoginStandsInForAMissingToken(t *testing.T) {
	for members, want := range map[string]string{
		`"error":{"code":200,"message":"OK"}`:  "wallet.rig1",
		`"result":null,"error":{"code":202}`:   "wallet.rig1",
		`"result":true`:                        "wallet.rig1",
		`"result":""`:                          "wallet.rig1",
		`"result":"0"`:                         "0",
		`"result":false,"error":{"code":200}`:  "",
		`"error":{"code":301,"message":"who"}`: "",
	} {
		k := newTestSession(t, "stratum3+tcp://h:1", ethashRules)
		k.answer("mining.hello", welcome)
		k.answer("mining.subscribe", `"s-1"`)
		if k.reply("mining.authorize", members); errors.Is(k.end, ErrLogin) != (want == "") {
			t.Errorf("%s ends with %v", members, k.end)
		} else if want != "" {
			k.hear(notice("mining.notify", `["j","1","`+someHash+`","1"]`))
			k.submit(shareOf(k.job, 1))
			k.wantParams("mining.submit", `["j","0000000000000001","`+want+`"]`)
		}
	}
}

func TestEIP1571NumbersWithoutQuotesAreDecimal(t *testing.T) {
	k := miningEIP1571(t, ethashRules)
	k.hear(notice("mining.notify", `["k",120000,"`+zeroHash+`"]`), notice("mining.notify", `["l",120001,"`+someHash+`"]`),
		notice("mining.reconnect", `{"port":3333}`))
	if len(k.jobs) != 3 || k.jobs[1].Clean || !k.jobs[2].Clean {
		t.Errorf("only a new height should be clean: %s", k.summary())
	}
	wantError(t, k.end, "pool.example:3333")
}
