package stratum

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/lodeminer/lode/work"
)

const (
	v1Name       = "Stratum v1"
	detiName     = "DETI Stratum"
	niceHashName = "EthereumStratum/1.0.0"
	ethProxyName = "eth-proxy"
	eip1571Name  = "EthereumStratum/2.0.0"
	ethStratName = "Ethash Stratum"
	getworkName  = "getwork"

	kawpowName       = "KawPow Stratum"
	progpowProxyName = "ProgPoW eth-proxy"
)

func dialectNamed(name string) (found dialect) {
	for _, d := range dialects {
		if string(d.name) == name {
			found = d
		}
	}
	return found
}

// A respelling says the same as its dialect's usual conversation in another way.
type respelling struct{ dialect, usual, other string }

var respellings = []respelling{
	{v1Name, `{"id":1,"result"`, `{"id":"1","error":"","result"`},
	{v1Name, `{"id":1,"result"`, `{"id":1.0,"method":"mining.subscribe","result"`},
	{v1Name, `{"id":1,"result"`, "\ufeff" + `{"id":1,"error":[],"result"`},
	{v1Name, `"08000002",4]`, `"0x08000002",4.0]`},
	{v1Name, `2,"result":true}`, `2,"result":1,"error":0}` + "\x00"},
	{v1Name, `2,"result":true`, `2,"result":{"status":"OK"},"error":{"code":0,"message":""}`},
	{v1Name, `[5e-7]`, `5e-7`},
	{v1Name, `"params":[5e-7]`, `"params":null,"result":["5e-7"]`},
	{v1Name, notice("mining.set_difficulty", "[5e-7]"), "[" + notice("mining.set_difficulty", "[1]") + "," + notice("mining.set_difficulty", "[5e-7]") + "]"},
	{v1Name, `[21,"stale",null]`, `["stale"]`},
	{v1Name, `[21,"stale",null]`, `21`},
	{v1Name, `"error":[21,"stale",null]`, `"result":{"status":"stale"}`},
	{v1Name, `"02",[],`, `"02",null,`},
	{v1Name, `"02",[],`, `"02","",`},
	{v1Name, `,false]`, `,0]`},
	{v1Name, `,false]`, `,"False"]`},
	{v1Name, `,false]`, `,null]`},
	{v1Name, `,false]`, `]`},
	{v1Name, `"mining.ping"}`, `"mining.ping","params":null,"result":null,"error":null}`},
	{v1Name, `["a"]`, `"a"`},
	{v1Name, `["h","2",1]`, `[null,2,"1"]`},

	{detiName, `"tag",true]`, `"tag",1]`},
	{detiName, `"tag",true]`, `"tag"]`},
	{detiName, `"result":false`, `"result":0`},

	{niceHashName, `[[],"abc"]`, `[[],null]`},
	{niceHashName, `[[],"abc"]`, `[["mining.notify","1","EthereumStratum/1.0.0"]]`},
	{niceHashName, `["12"]`, `"12"`},
	{niceHashName, `4,"result":true`, `4,"result":"true"`},

	{ethProxyName, `1,"result":true`, `1,"result":{"status":"ok"}`},
	{ethProxyName, `{"id":0,"result":[`, `{"result":["0x` + zeroHash + `",`},
	{ethProxyName, `{"id":0,"result":[`, `{"id":0,"method":"eth_getWork","result":[`},
	{ethProxyName, `{"id":0,"result":[`, `{"id":null,"method":"mining.notify","params":[7,`},
	{ethProxyName, `{"id":0,"result":[`, `{"method":"mining.notify","result":["0x` + someHash + `",`},
	{ethProxyName, `"0x1"]`, `null]`},

	{eip1571Name, `"plain"`, `null`},
	{eip1571Name, `"proto":"EthereumStratum`, `"proto":"ethereumstratum`},
	{eip1571Name, `{"id":1,`, `{"id":1,"error":{"code":200,"message":"OK"},`},
	{eip1571Name, `"result":"s"`, `"error":{"code":201}`},
	{eip1571Name, `"result":"s"`, `"result":"0"`},
	{eip1571Name, `"result":"w"`, `"result":"w","error":{"code":"200","message":"Authorized"}`},
	{eip1571Name, `"epoch":"1"`, `"epoch":1`},
	{eip1571Name, `"extranonce":"a"}}`, `"extranonce":"a"}}` + notice("mining.set", `[{"epoch":null,"target":"","extranonce":null}]`)},
	{eip1571Name, `["j","1",`, `["j",1,`},
	{eip1571Name, `,"1"]`, `]`},
	{eip1571Name, `{"id":4}`, `{"id":4,"result":"1"}`},
	{eip1571Name, `"port":"2"`, `"port":2`},

	{ethStratName, `,false]`, `,"0"]`},
	{ethStratName, `3,"result":true`, `3,"result":{"status":"OK"}`},

	{getworkName, `2,"result":true`, `2,"result":1`},

	{kawpowName, `[null,"23fe"]`, `[[["mining.notify","1"]],"0x23FE",6]`},
	{kawpowName, `[null,"23fe"]}`, `[null,null]}` + notice("mining.set_extranonce", `["23fe"]`)},
	{kawpowName, `[null,"23fe"]}`, `true}` + notice("mining.set_extranonce", `"23fe"`)},
	{kawpowName, `{"id":1,"result":[null,"23fe"]}` + "\n" + notice("mining.set_target", `["`+easyTarget+`"]`) + "\n" + kawpowJob("j", zeroHash, 7499),
		kawpowJob("j", zeroHash, 7499) + `{"id":1,"result":[null,"23fe"]}`},
	{kawpowName, `"params":["j","`, `"result":["j","0x`},
	{kawpowName, `"` + zeroHash + `"`, `null`},
	{kawpowName, zeroHash, ``},
	{kawpowName, easyTarget + `",false`, easyTarget[2:] + `",false`},
	{kawpowName, `"` + easyTarget + `",false`, `null,false`},
	{kawpowName, `false,7500`, `1,7500`},
	{kawpowName, `false,7500`, `"false",7500`},
	{kawpowName, `false,7500`, `null,7500`},
	{kawpowName, `false,7500`, `7500`},
	{kawpowName, `false,7500,"1b05fc31"`, `7500`},
	{kawpowName, `7499,`, `7.499e3,`},
	{kawpowName, `7499,`, `"7499",`},
	{kawpowName, `7499,`, `"0x1d4b",`},
	{kawpowName, `7499,"1b05fc31"`, `7499`},
	{kawpowName, `4,"result":true`, `4,"result":{"status":"OK"}`},
	{kawpowName, `["` + hardTarget + `"]`, `"0x` + hardTarget + `"`},

	{progpowProxyName, `"0x1f"`, `31`},
	{progpowProxyName, `"0x1f"`, `"000000000000001f"`},
	{progpowProxyName, `"0x1f"`, `true,"0x1f"`},
	{progpowProxyName, zeroHash + `","0x`, zeroHash + `","`},
	{progpowProxyName, `{"id":0,"result":[`, `{"result":["0x` + zeroHash + `",`},
	{progpowProxyName, `{"id":0,"result":[`, `{"id":null,"method":"mining.notify","params":[7,`},

	{ergoName, `[null,"23fe",6]`, `[[["mining.notify","1"]],"23FE","6"]`},
	{ergoName, `[null,"23fe",6]`, `[null,"23fe"]`},
	{ergoName, notice("mining.set_difficulty", "[1]"), ``},
	{ergoName, `"",2,"1000"`, `"","00000002","1000"`},
	{ergoName, `"","",2,"1000","",false]`, `null,null,null,1000]`},
	{ergoName, `7499,`, `"0x1d4b",`},

	{confluxName, `1,"result":true`, `1,"result":[true]`},
	{confluxName, `"7499"`, `7499`},
	{confluxName, `"0xfff"`, `"` + zeroHash[3:] + `FFF"`},
	{confluxName, `{"id":null,`, `{"id":2,"jsonrpc":"2.0",`},
	{confluxName, `"result":[true]`, `"result":true`},
	{confluxName, `"result":[false,"stale"]`, `"result":false,"error":[21,"Job not found",null]`},
	{confluxName, `"3a"`, `"0x3A"`},

	{quantusName, `"job_id":"j"`, `"algo":"qpow-poseidon2","seq":22729,"job_id":"j"`},
	{quantusName, `"difficulty":7`, `"difficulty":18446744073709551615`},
	{quantusName, `2,"result":{"status":"OK"}`, `2,"result":true`},
	{quantusName, quantusNotice(quantusJob("k", zeroHash)), notice("job", quantusJob("k", zeroHash))},
	{quantusName, zeroHash + `","extranonce":"0004ee45"`, zeroHash + `"`},
	{quantusName, `"result":{"status":"OK-STALE"}`, `"error":{"code":-1,"message":"Block expired"}`},
}

func (r respelling) stream(t testing.TB) string {
	usual := strings.Join(conversations[r.dialect], "\n")
	if !strings.Contains(usual, r.usual) {
		t.Fatalf("the conversation of %s has no %s", r.dialect, r.usual)
	}
	return strings.Replace(usual, r.usual, r.other, 1)
}

// summary has all that a session has made of its pool.
func (k *testSession) summary() string {
	var jobs []string
	for _, job := range k.jobs {
		jobs = append(jobs, fmt.Sprintf("%s %x %x %v %t", job.ID, job.Space.Key(), job.Epoch.Seed, job.Target, job.Clean))
	}
	return fmt.Sprintf("jobs %q\nsent %q\noutcomes %s\nend %v\nlog lines %d", jobs, k.sent, k.outcomes(), k.end, len(k.lines()))
}

func TestAnotherSpellingMeansTheSame(t *testing.T) {
	for _, c := range respellings {
		d := dialectNamed(c.dialect)
		want := converse(t, d, strings.Join(conversations[c.dialect], "\n")).summary()
		if got := converse(t, d, c.stream(t)).summary(); got != want {
			t.Errorf("%s with %s gives\n%s\nwant\n%s", c.dialect, c.other, got, want)
		}
	}
}

func TestCleanFlagOfStratumV1(t *testing.T) {
	for _, c := range []struct {
		previous, end string
		want          bool
	}{
		{someHash, `,1]`, true}, {someHash, `,"true"]`, true}, {someHash, `,"extra","1"]`, true}, {someHash, `,1,false]`, false},
		{zeroHash, `,0]`, false}, {zeroHash, `]`, true}, {zeroHash, `,""]`, true}, {someHash, `]`, false},
	} {
		k := miningV1(t)
		k.hear(strings.NewReplacer(someHash, c.previous, `,true]`, c.end).Replace(notify("2", true)))
		if k.job.ID != "2" || k.job.Clean != c.want {
			t.Errorf("%+v gives %+v; log: %s", c, k.job, &k.log)
		}
	}
}

func TestNumericJobIDGoesBackAsANumber(t *testing.T) {
	for name, id := range map[string]string{
		v1Name: `["1",`, detiName: `["1",`, niceHashName: `["j",`, eip1571Name: `["j",`, ethStratName: `["j",`, kawpowName: `["j",`,
		ergoName: `["j",`, confluxName: `["j",`,
	} {
		k := converse(t, dialectNamed(name), respelling{name, id, `[18446744073709551617,`}.stream(t))
		if sent := strings.Join(k.sent, ""); !strings.Contains(sent, `18446744073709551617,`) {
			t.Errorf("%s sent %s", name, sent)
		}
	}
}

func TestStratumV1Settings(t *testing.T) {
	k := newTestSession(t, "h:1", blockRules)
	k.answer("mining.subscribe", `[null,null,4]`)
	k.answer("mining.authorize", "true")
	k.hear(notice("mining.set_extranonce", `["0a",2]`), notice("mining.set_extranonce", `["0b"]`),
		notice("mining.set_target", `["0x`+targetOfOne[6:]+`"]`), notify("1", true))
	if block := k.job.Space.(*work.Block); string(block.Extranonce1) != "\x0b" || block.Extranonce2Size != 2 || len(k.lines()) > 0 {
		t.Errorf("got %+v; log: %s", block, &k.log)
	}
}

func TestRefusedLoginInAnySpelling(t *testing.T) {
	for members, reason := range map[string]string{
		`"result":0`: "no reason", `"result":"false"`: "no reason", `"result":null,"error":{}`: "no reason",
		`"result":{"status":"banned"}`: "banned", `"result":true,"error":{"why":"x"}`: "no reason",
	} {
		k := newTestSession(t, "h:1", blockRules)
		k.answer("mining.subscribe", subscribed)
		k.reply("mining.authorize", members)
		wantError(t, k.end, ErrLogin.Error(), reason)
	}
}

func TestRepliesWithNoIDAreTakenInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := newTestSession(t, "h:1", blockRules)
		k.hear(`{"id":null,"result":` + subscribed + `}`)
		k.wait(unmatchedWait)
		k.hear(`{"result":true}`, notify("1", true))
		k.submit(shareOf(k.job, 1))
		k.hear(`{"id":null,"result":null,"error":null}`, `{"result":true}`)
		if k.wantOutcomes("1:accepted"); k.last("mining.extranonce.subscribe") != nil {
			t.Error("an optional call was sent, whose answer could be taken for a share's")
		}
	})
}

func TestRefusalWithNoIDBeforeAHangUpIsTheError(t *testing.T) {
	k := newTestSession(t, "h:1", blockRules)
	k.answer("mining.subscribe", subscribed)
	k.hear(`{"id":null,"error":[24,"bad address"]}`)
	k.hangUp(errHungUp)
	wantError(t, k.end, ErrLogin.Error(), "bad address")
}
