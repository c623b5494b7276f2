package stratum

import (
	"fmt"
	"log/slog"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lodeminer/lode/kernels/progpow"
	"github.com/lodeminer/lode/work"
)

var (
	kawpowRules = progpow.KawPow.Rules

	easyTarget = "00ff" + zeroHash[4:]
	hardTarget = "000f" + zeroHash[4:]
)

// seedAt returns the seed of a height, in hex.
func seedAt(rules work.Rules, height uint64) string {
	epoch, _ := rules.Epochs.At(height)
	return fmt.Sprintf("%x", epoch.Seed)
}

// kawpowJob returns a job that is not marked clean.
func kawpowJob(id, seed string, height uint64) string {
	return notice("mining.notify", fmt.Sprintf(`[%q,%q,%q,%q,false,%d,"1b05fc31"]`, id, someHash, seed, easyTarget, height))
}

// miningProgPoW returns a session that has logged in, and has no job yet.
func miningProgPoW(t testing.TB, rules work.Rules) *testSession {
	t.Helper()
	k := newTestSession(t, "h:1", rules)
	k.answer("mining.subscribe", `[[["mining.notify","0HN1"]],"23fe"]`)
	k.answer("mining.authorize", "true")
	return k
}

func TestKawPowShareHasTheWholeNonce(t *testing.T) {
	k := miningProgPoW(t, kawpowRules)
	for extranonce, nonce := range map[string]string{"": "0000000000000007", "abcdef": "abcdef0000000007", "0102030": "0102030000000007"} {
		k.hear(notice("mining.set_extranonce", `["`+extranonce+`"]`), kawpowJob("1", zeroHash, 5))
		k.submit(shareOf(k.job, 7))
		k.wantParams("mining.submit", fmt.Sprintf(`["wallet.rig1","1","0x%s","0x%s","0x%s"]`, nonce, someHash, strings.Repeat("cd", 32)))
		if !k.job.Clean {
			t.Error("a job with another extranonce leaves the last one with its id alive")
		}
	}
}

func TestKawPowHoldsSharesToTheHarderTargetUntilTheNextJob(t *testing.T) {
	k := miningProgPoW(t, kawpowRules)
	k.hear(kawpowJob("1", zeroHash, 5))
	weak := shareOf(k.job, 1)
	weak.Hash = work.Hash(k.job.Target)
	for _, step := range []struct{ line, target string }{
		{notice("mining.set_target", `["`+hardTarget+`"]`), hardTarget},
		{notice("mining.set_target", `["`+someHash+`"]`), easyTarget},
		{notice("mining.set_target", `["`+hardTarget+`"]`), hardTarget},
	} {
		if k.hear(step.line); k.job.Target.String() != step.target || k.job.ID != "1" || k.job.Clean {
			t.Errorf("%s gives %+v", step.line, k.job)
		}
	}
	if k.submit(weak); k.last("mining.submit") != nil || !k.lastVerdict().Corrected {
		t.Errorf("a share under the old target was sent, or got %+v", k.lastVerdict())
	}
	k.hear(kawpowJob("2", zeroHash, 5))
	if k.submit(weak); k.job.Target.String() != easyTarget || k.last("mining.submit") == nil {
		t.Errorf("the next job has the target %v, and the pool was sent %q", k.job.Target, k.sent)
	}
}

func TestKawPowFollowsTheHeight(t *testing.T) {
	k := miningProgPoW(t, kawpowRules)
	var last uint64
	for i, height := range []uint64{7499, 7499, 7500, 4_690_002, 30_727_499, 12, 11, 0} {
		k.hear(kawpowJob(fmt.Sprint(i), seedAt(kawpowRules, height), height))
		if k.job.Height != height || k.job.Epoch.Number != int(height/7500) || k.job.Clean != (height != last) || k.job.PoolSeed != nil {
			t.Errorf("height %d after %d gives %+v", height, last, k.job)
		}
		last = height
	}
	if len(k.lines()) > 0 {
		t.Errorf("the log is %s", &k.log)
	}
}

func TestBadKawPowJobChangesNothingAndIsExplained(t *testing.T) {
	for _, c := range []struct{ good, bad, want string }{
		{`,5,`, `,30727500,`, "height 30727500 is too great"},
		{`,5,`, `,4294967296,`, "up to 4294967295"},
		{`,5,`, `,1e400,`, "up to 4294967295"},
		{`,5,`, `,"0xffffffffffffffff",`, "the largest"},
		{`,5,`, `,5.5,`, "not a whole number"},
		{`,5,`, `,-5,`, "height is not a JSON number"},
		{`,5,`, `,"15",`, "height is not a JSON number"}, // or 21
		{`,5,`, `,"7500",`, "height is not a JSON number"},
		{`,5,`, `,null,`, "height is not a JSON number"},
		{`,5,`, `,true,`, "height is not a JSON number"},
		{`,5,`, `,[5],`, "height is not a JSON number"},
		{`,5,`, `,`, "height is not a JSON number"},
		{`,5,"1b05fc31"`, ``, "height is missing"},
		{`false`, `2`, "clean flag"},
		{`false`, `"yes"`, "clean flag"},
		{someHash, someHash[2:], "header is not 64"},
		{`"` + zeroHash + `"`, `7`, "seed is not a string"},
		{easyTarget, zeroHash, "target is zero"},
		{easyTarget, ``, "target is zero"},
	} {
		k := miningProgPoW(t, kawpowRules)
		k.hear(kawpowJob("1", zeroHash, 4), strings.Replace(kawpowJob("2", zeroHash, 5), c.good, c.bad, 1))
		k.wantAlive()
		if len(k.jobs) != 1 || !k.ignoredOnce(c.want) {
			t.Errorf("%s gives %d jobs and the log %q, want %q", c.bad, len(k.jobs), &k.log, c.want)
		}
	}
}

func TestQuotedHeightIsTakenIfTheSeedShowsItsBase(t *testing.T) {
	k := miningProgPoW(t, kawpowRules)
	k.hear(strings.Replace(kawpowJob("1", seedAt(kawpowRules, 100_000), 100_000), `,100000,`, `,"100000",`, 1))
	if k.job == nil || k.job.Height != 100_000 {
		t.Errorf("got %+v; log: %s", k.job, &k.log)
	}
}

func TestTimeoutNamesTheFaultOfTheLastJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := miningProgPoW(t, kawpowRules)
		k.hear(kawpowJob("1", zeroHash, 40_000_000))
		k.wait(k.options.FirstJobTimeout)
		wantError(t, k.end, "no usable job in 30s", "height 40000000 is too great")
	})
}

func TestSeedThatDisagreesIsWarnedOfOnce(t *testing.T) {
	const height = 1_300_000
	firo := progpow.FiroPoW.Rules
	unpinned := seedAt(kawpowRules, height/1300*7500)
	stakeCube := seedAt(kawpowRules, height/3240*7500)
	for _, c := range []struct {
		rules      work.Rules
		seed, want string
	}{
		{kawpowRules, seedAt(firo, height), `seed is of epoch 650, but height 1300000 is in epoch 173: lode goes by the height; if shares fail, try -a firopow`},
		{kawpowRules, unpinned, `try -a firopow`},
		{kawpowRules, seedAt(progpow.EvrProgPow.Rules, height), `try -a evrprogpow`},
		{kawpowRules, someHash, `seed is of no known epoch, but height 1300000 is in epoch 173: lode goes by the height`},
		{firo, seedAt(kawpowRules, height), `try -a kawpow or -a meowpow`},
		{firo, stakeCube, `seed is of epoch 401, but height 1300000 is in epoch 650: lode goes by the height`},
		{firo, unpinned, ""},
	} {
		k := miningProgPoW(t, c.rules)
		k.hear(kawpowJob("1", c.seed, height), kawpowJob("2", c.seed, height+1))
		if len(k.jobs) != 2 || fmt.Sprintf("%x", k.job.Epoch.Seed) != seedAt(c.rules, height) || fmt.Sprintf("%x", *k.job.PoolSeed) != c.seed {
			t.Errorf("%s: the jobs are %+v", c.want, k.jobs)
		}
		if advice := k.log.Records(slog.LevelWarn); len(advice) != min(len(c.want), 1) || c.want != "" && !strings.HasSuffix(advice[0].Message, c.want) {
			t.Errorf("the log is %q, want %q", &k.log, c.want)
		}
	}
}

func TestKawPowOptionalCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := miningProgPoW(t, kawpowRules)
		k.reply("mining.extranonce.subscribe", `"result":false,"error":[20,"Not supported.",null]`)
		k.hear(kawpowJob("1", zeroHash, 5))
		k.wait(time.Minute) // and no report of the hashrate is answered
		k.wantAlive()

		k.wait(firstReport)
		k.reply("eth_submitHashrate", `"result":false,"error":{"code":20,"message":"Unsupported request"}`)
		sent := len(k.sent)
		k.hear(`{"id":9,"method":"client.mining.unknown","params":["eth_submitHashrate"]}`)
		if k.wait(time.Minute); len(k.sent) > sent || len(k.lines()) > 0 {
			t.Errorf("sent %q; log: %s", k.sent[sent:], &k.log)
		}
	})
}

func TestKawPowSubscribesWithoutAnAgentThatIsRefused(t *testing.T) {
	k := newTestSession(t, "h:1", kawpowRules)
	k.reply("mining.subscribe", `"error":[20,"Unsupported miner",null]`)
	k.wantParams("mining.subscribe", `[]`)
	k.answer("mining.subscribe", `[null,"23fe"]`)
	k.wantParams("mining.authorize", `["wallet.rig1","x"]`)
}

func TestShareOfATooOldJobIsStale(t *testing.T) {
	k := miningProgPoW(t, kawpowRules)
	k.hear(kawpowJob("1", zeroHash, 5))
	share := shareOf(k.job, 1)
	k.submit(share)
	k.reply("mining.submit", `"result":null,"error":[20,"job is too old"]`)
	k.wantOutcomes(fmt.Sprint(share.Nonce, ":stale"))
}

func TestEthProxyIsDetectedForProgPowZ(t *testing.T) {
	for name, refuse := range wrongDialectReplies {
		synctest.Test(t, func(t *testing.T) {
			client, r := newTestClient(t, "stratum+tcp://h:1", progpow.ProgPowZ.Rules)
			pipeTo(client, func(c net.Conn, handshake string) {
				if strings.Contains(handshake, "eth_submitLogin") {
					fmt.Fprintln(c, strings.Join(conversations[progpowProxyName], "\n"))
				} else {
					refuse(c)
				}
			})
			if err := runToFirstJob(t, client, r); err != nil || r.dialect != progpowProxyName {
				t.Errorf("after %s, found %q: %v", name, r.dialect, err)
			}
		})
	}
	if client, _ := newTestClient(t, "h:1", kawpowRules); client.detecting() {
		t.Error("KawPow's pools would be sent the handshake of eth-proxy")
	}
}

func TestProgPoWEthProxy(t *testing.T) {
	rules := progpow.ProgPowZ.Rules
	k := newTestSession(t, "stratum1+tcp://h:1", rules)
	k.answer("eth_submitLogin", "true")
	job := func(seed, rest string) string { return pushed(someHash, seed, `"0x`+easyTarget+`"`+rest) }
	first := job(seedAt(rules, 0x3d0900), `,"0x00000000003d0900"`)
	k.hear(first, first, job(zeroHash, ""))
	if len(k.jobs) != 1 || k.job.Height != 0x3d0900 || !k.ignoredOnce("height is missing") {
		t.Fatalf("the jobs are %+v; log: %s", k.jobs, &k.log)
	}
	k.hear(job(someHash, `,"0x10"`))
	if k.job.Height != 16 || k.job.Epoch.Seed != (work.Seed{}) || !k.job.Clean || k.job.PoolSeed == nil || len(k.log.Records(slog.LevelWarn)) != 2 {
		t.Errorf("a lower height with an unknown seed gives %+v; log: %s", k.job, &k.log)
	}
	k.submit(shareOf(k.job, 7))
	k.wantParams("eth_submitWork", fmt.Sprintf(`["0x0000000000000007","0x%s","0x%s"]`, someHash, strings.Repeat("cd", 32)))
}
