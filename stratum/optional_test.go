package stratum

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lodeminer/lode/work"
)

// obligingAnswer is what a pool of any dialect says to a request.
func obligingAnswer(m *message) string {
	job := notice("mining.notify", `["j","1","`+someHash+`","1"]`)
	result, then := "true", ""
	switch params := string(m.Params); {
	case m.Method == "mining.subscribe":
		result = subscribed
	case m.Method == "mining.hello":
		result = welcome
	case m.Method == "mining.authorize" && strings.Contains(params, v1Name):
		then = notify("1", true) + `{"id":7,"method":"client.get_stats"}`
	case m.Method == "mining.authorize" && strings.Contains(params, niceHashName):
		then = notice("mining.notify", `["j","`+zeroHash+`","`+someHash+`",true]`)
	case m.Method == "mining.authorize":
		then = job
	case m.Method == "eth_submitLogin":
		then = pushed(someHash, zeroHash, `"0xff"`)
	case m.Method == "eth_getWork":
		result = `["0x` + someHash + `","0x` + zeroHash + `","0xff"]`
	case m.Method == "":
		return ""
	}
	return fmt.Sprintf(`{"id":%s,"result":%s}%s`+"\n", m.ID, result, then)
}

// A reaction is what a pool does with a call that it does not tolerate. It
// reports whether the pool goes on answering.
type reaction func(c net.Conn, m *message) (goesOn bool)

func unknownMethodReply(c net.Conn, id string) {
	fmt.Fprintf(c, `{"id":%s,"error":{"code":-3,"message":"Method not found"}}`+"\n", id)
}

var reactions = map[string]reaction{
	"a hang-up":              func(c net.Conn, _ *message) bool { c.Close(); return false },
	"an error":               func(c net.Conn, m *message) bool { unknownMethodReply(c, string(m.ID)); return true },
	"an error with no id":    func(c net.Conn, _ *message) bool { unknownMethodReply(c, "null"); return true },
	"an error and a hang-up": func(c net.Conn, m *message) bool { unknownMethodReply(c, string(m.ID)); c.Close(); return false },
	"silence":                func(net.Conn, *message) bool { return false },
}

// intolerantPool returns a count of the lines that have had the given text.
func intolerantPool(client *Client, text string, react reaction) (count *int) {
	count = new(int)
	client.options.Dial = func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		go func() {
			for lines, answering := bufio.NewScanner(far), true; lines.Scan(); {
				switch m, _ := decode(lines.Bytes()); {
				case !answering:
				case strings.Contains(lines.Text(), text):
					*count++
					answering = react(far, m)
				default:
					fmt.Fprint(far, obligingAnswer(m))
				}
			}
		}()
		return near, nil
	}
	return count
}

// mineFor runs one connection for up to d, with a few shares near its end, and
// reports whether those were accepted.
func mineFor(t *testing.T, client *Client, r *recorder, d time.Duration) bool {
	ctx, stop := context.WithTimeout(t.Context(), d)
	defer stop()
	var share *time.Timer
	r.verdicts = nil
	r.onJob = func(job *work.Job) {
		share = time.AfterFunc(d-time.Minute, func() {
			for range maxUnanswered {
				client.Submit(ctx, shareOf(job, 1))
			}
		})
	}
	_ = client.Run(ctx, 1)
	if share != nil {
		share.Stop()
	}
	synctest.Wait()
	return len(r.verdicts) == maxUnanswered && r.verdicts[0].Outcome == Accepted
}

func TestCallThatIsNotToleratedIsLeftOutLater(t *testing.T) {
	for _, c := range []struct {
		dialect, call string
		times         int
	}{
		{v1Name, "mining.extranonce.subscribe", 1},
		{v1Name, "mining.suggest_difficulty", 2}, // before the login, and after
		{v1Name, "mining.ping", 1},
		{v1Name, "Method not found", 1},
		{niceHashName, "mining.extranonce.subscribe", 1},
		{niceHashName, "eth_submitHashrate", 1},
		{eip1571Name, "mining.hashrate", 1},
		{eip1571Name, "mining.noop", 1},
	} {
		for name, react := range reactions {
			if c.call == "Method not found" && name != "a hang-up" {
				continue // it is a reply, and gets none
			}
			t.Run(c.dialect+" "+c.call+" "+name, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					d := dialectNamed(c.dialect)
					client, r := newTestClient(t, "h:1", rulesOf(d), func(p *Pool) { p.User, p.SuggestDifficulty = string(d.name), 8 })
					client.candidates = []dialect{d}
					count := intolerantPool(client, c.call, react)
					for run := range c.times + 2 {
						if paid := mineFor(t, client, r, keepAlive+2*time.Minute); !paid && run >= c.times {
							t.Errorf("connection %d was not paid; log: %s", run, &r.log)
						}
					}
					if *count != c.times {
						t.Errorf("the call was sent %d times", *count)
					}
				})
			})
		}
	}
}

func TestEthProxyPoolThatOnlyPushesIsNotAskedAgain(t *testing.T) {
	for name, react := range reactions {
		synctest.Test(t, func(t *testing.T) {
			client, r := newTestClient(t, "stratum1+tcp://h:1", ethashRules)
			count := intolerantPool(client, "eth_getWork", react)
			mineFor(t, client, r, 2*time.Minute)
			if paid := mineFor(t, client, r, 2*time.Minute); !paid || *count != 1 {
				t.Errorf("after %s: paid is %t, and it was asked %d times", name, paid, *count)
			}
		})
	}
}

func TestEthProxyPoolThatPushesNothingIsStillAsked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := newTestSession(t, "stratum1+tcp://h:1", ethashRules)
		k.answer("eth_submitLogin", "true")
		k = k.hangUpAndReconnect()
		k.answer("eth_submitLogin", "true")
		early := k.isPending("eth_getWork")
		if k.wait(pushWait); early || !k.isPending("eth_getWork") {
			t.Errorf("sent %q", k.sent)
		}
	})
}

func (k *testSession) hangUpAndReconnect() *testSession {
	k.hangUp(errHungUp)
	k.learn(k.session)
	return testSessionIn(k.t, k.Client, k.recorder, k.session.dialect)
}

// subscribesToExtranonce logs in, and reports whether that call follows.
func (k *testSession) subscribesToExtranonce() bool {
	k.answer("mining.subscribe", subscribed)
	k.answer("mining.authorize", "true")
	return k.last("mining.extranonce.subscribe") != nil
}

func TestPoolThatHangsUpAnywayGetsTheCallBackOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := newTestSession(t, "h:1", blockRules)
		var sent []bool
		for range 5 {
			sent = append(sent, k.subscribesToExtranonce())
			k = k.hangUpAndReconnect()
		}
		if fmt.Sprint(sent) != "[true false true false false]" {
			t.Errorf("got %v", sent)
		}
	})
}

func TestOrdinaryHangUpsCostNoCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := miningV1(t)
		k.wait(2 * hangUpWindow) // long after the call
		k = k.hangUpAndReconnect()
		first := k.subscribesToExtranonce()
		k.answer("mining.extranonce.subscribe", "true")
		k = k.hangUpAndReconnect()
		second := k.subscribesToExtranonce()
		k = k.hangUpAndReconnect() // right after it, but it has been tolerated before
		if third := k.subscribesToExtranonce(); !first || !second || !third {
			t.Errorf("it was sent: %t, %t, %t", first, second, third)
		}
	})
}

func TestRefusedAgentIsLeftOutLater(t *testing.T) {
	k := newTestSession(t, "h:1", blockRules)
	k.reply("mining.subscribe", `"error":[20,"no"]`)
	k = k.hangUpAndReconnect()
	k.wantParams("mining.subscribe", "[]")
	k.reply("mining.subscribe", `"error":[20,"busy"]`)
	k.hangUpAndReconnect().wantParams("mining.subscribe", `["lode/test"]`)
}

func TestSuggestionIsRepeatedOnlyIfItHadNoEffect(t *testing.T) {
	for name, c := range map[string]struct {
		password  string
		announced []string
		want      int
	}{
		"ckpool drops it":         {"x", []string{"42"}, 2},
		"nothing is announced":    {"x", nil, 2},
		"yiimp takes it":          {"x", []string{"0.0014"}, 1},
		"yiimp rounds it":         {"x", []string{"0.001"}, 1},
		"it is taken, then moved": {"x", []string{"42", "0.0014", "1"}, 1},
		"the password overrides":  {"c=MAX,d=42", []string{"42"}, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			k := newTestSession(t, "h:1", blockRules, func(p *Pool) { p.Password, p.SuggestDifficulty = c.password, 0.0014 })
			k.answer("mining.subscribe", subscribed)
			k.answer("mining.authorize", "true")
			k.wait(2 * suggestionWait)
			k.hear(notify("1", true))
			for _, d := range c.announced {
				k.hear(notice("mining.set_difficulty", "["+d+"]"), notify("2", true))
			}
			k.wait(time.Minute)
			if got := strings.Count(strings.Join(k.sent, ""), `"mining.suggest_difficulty","params":[0.0014]`); got != c.want {
				t.Errorf("%s: sent %q", name, k.sent)
			}
		})
	}
}

func TestErrorWithNoIDForASuggestionIsNotASlowLogins(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := newTestSession(t, "h:1", blockRules, func(p *Pool) { p.SuggestDifficulty = 8 })
		k.answer("mining.subscribe", subscribed)
		k.hear(`{"id":null,"error":[24,"Unauthorized"]}`)
		k.wait(2 * unmatchedWait)
		k.wantAlive()
	})
}
