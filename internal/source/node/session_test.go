package node

import (
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/source/failover"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/statustest"
	"github.com/lodeminer/lode/kernels/keccak"
	"github.com/lodeminer/lode/kernels/sha256d"
	"github.com/lodeminer/lode/stratum"
)

func eachFlavor(t *testing.T, test func(*rig, *standIn)) {
	for _, f := range flavors {
		t.Run(f.name, func(t *testing.T) { withRig(t, f, test) })
	}
}

func TestEachKindOfNodeTakesBlocksInARow(t *testing.T) {
	eachFlavor(t, func(r *rig, n *standIn) {
		r.settings.Signature = strings.Repeat("s", maxSignature)
		r.start()
		for height := range int64(3) {
			r.wantHeight(2 + height)
			r.find(r.currentJob())
		}
		r.wantBlocks(counts{found: 3, accepted: 3})
		r.wantVerdicts(stratum.Accepted, stratum.Accepted, stratum.Accepted)
		r.wantHealthy()
		if saved := r.saved(); !slices.Equal(saved, locked(&n.mu, &n.submitted)) || !strings.Contains(saved[0], "4c54"+strings.Repeat("73", 84)) {
			r.t.Errorf("the folder has %q", saved)
		}
		if proposals := n.count("proposal"); (proposals == 1) == n.old {
			r.t.Errorf("%d proposals", proposals)
		}
		if scripts := statustest.Values[string](&r.log, "script"); !slices.Equal(scripts, []string{n.script}) {
			r.t.Errorf("the log has the scripts %q", scripts)
		}
		statustest.Want(r.t, &r.log, func(e event.BlockSaved) bool { return strings.HasPrefix(e.File, r.settings.Folder) })
	})
}

func TestALongWaitForABlockIsNoProblem(t *testing.T) {
	withRig(t, creativecoin, func(r *rig, n *standIn) {
		n.extra = object{"bits": "1b00ffff"}
		r.start()
		wait(10 * time.Minute)
		r.wantHealthy()
		if pool := r.snapshot().Pools[0]; math.Round(pool.Difficulty) != 65536 || math.Abs(pool.Node.Expected*hashrate/(1<<48)-1) > 1e-4 {
			r.t.Errorf("difficulty %v, and %v s to a block", pool.Difficulty, pool.Node.Expected)
		}
		if fetched, polls := n.count("getblocktemplate"), n.count("longpoll"); fetched != 11 || polls != 1 {
			r.t.Errorf("%d templates and %d long polls in ten minutes", fetched, polls)
		}
	})
}

func TestTheJobFollowsTheTip(t *testing.T) {
	for name, c := range map[string]struct {
		flavor     flavor
		noLongPoll bool
		longPoll   http.HandlerFunc
		within     time.Duration
	}{
		"by long poll":               {flavor: knots},
		"where there are none":       {flavor: maxcoin, within: polling.probe},
		"told not to":                {flavor: knots, noLongPoll: true, within: polling.probe},
		"where a proxy cuts them":    {flavor: knots, longPoll: saying(http.StatusGatewayTimeout, ""), within: minLongPoll},
		"where they are never ended": {flavor: knots, longPoll: hanging, within: longPolling.probe},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, c.flavor, func(r *rig, n *standIn) {
				r.settings.NoLongPoll = c.noLongPoll
				r.intercept("longpoll", c.longPoll)
				r.start()
				for height := 2; height < 5; height++ {
					wait(7300 * time.Millisecond)
					n.rebuild(height, 1)
					wait(c.within)
					r.wantHeight(int64(height + 1))
				}
				if polls := n.count("longpoll"); (polls == 0) != (c.noLongPoll || n.old) || locked(&n.mu, &n.mostPolls) > 1 || r.snapshot().Pools[0].Reconnects > 0 {
					r.t.Errorf("%d long polls, %d at once, at %+v", polls, n.mostPolls, r.snapshot().Pools[0])
				}
			})
		})
	}
}

func TestANodeThatAnswersLongPollsAtOnceIsNotSwamped(t *testing.T) {
	withRig(t, knots, func(r *rig, n *standIn) {
		n.extra = object{"longpollid": "always outdated"}
		r.start()
		wait(time.Minute)
		if polls := n.count("longpoll"); polls > 62 {
			r.t.Errorf("%d long polls in a minute", polls)
		}
	})
}

func TestAnOvertakenLongPollDoesNotTakeTheJobBack(t *testing.T) {
	withRig(t, knots, func(r *rig, n *standIn) {
		outdated := encode(n.template())
		r.intercept("longpoll", func(w http.ResponseWriter, request *http.Request) {
			r.intercept("", nil)
			time.Sleep(20 * time.Second)
			result(string(outdated))(w, request)
		})
		r.start()
		n.rebuild(2, 2)
		wait(19 * time.Second)
		if r.wantHeight(4); len(statustest.Events[event.NewHeight](&r.log)) != 2 {
			r.t.Error("the job went back to the old tip")
		}
	})
}

func TestEachFaultIsNamedAndMiningResumes(t *testing.T) {
	endless := func(w http.ResponseWriter, _ *http.Request) {
		for chunk := make([]byte, 1<<20); ; {
			if _, err := w.Write(chunk); err != nil {
				return
			}
		}
	}
	for words, c := range map[string]struct {
		answer http.HandlerFunc
		code   status.Code
	}{
		"refuses the RPC user or password":   {saying(http.StatusUnauthorized, "401 Unauthorized."), status.NodeLoginRefused},
		"rpcallowip":                         {saying(http.StatusForbidden, ""), status.NodeLoginRefused},
		"is still syncing":                   {refusing(-10, "downloading blocks"), status.NodeNotReady},
		`is starting ("Loading")`:            {refusing(-28, "Loading"), status.NodeNotReady},
		"has no peers":                       {refusing(-9, ""), status.NodeNotReady},
		`is busy ("Too busy")`:               {saying(http.StatusServiceUnavailable, "Too busy\n"), status.NodeNotReady},
		`not JSON-RPC, but HTTP 200 with ""`: {saying(http.StatusOK, ""), status.PoolDown},
		`HTTP 200 with "{}"`:                 {saying(http.StatusOK, "{}"), status.PoolDown},
		`"<p>rpc:*** ***"`:                   {saying(http.StatusFound, "<p>rpc:secret cnBjOnNlY3JldA=="), status.PoolDown},
		"closed the connection":              {hangingUp, status.PoolDown},
		"did not answer":                     {hanging, status.PoolSilent},
		"larger than 64 MiB":                 {func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "99999999") }, status.NodeTemplateRefused},
	} {
		t.Run(words, func(t *testing.T) {
			withRig(t, knots, func(r *rig, _ *standIn) {
				r.start()
				r.intercept("", c.answer)
				wait(30 * time.Second)
				r.wantRefusal(c.code, words)
				r.intercept("", nil)
				wait(15 * time.Second)
				r.wantHealthy()
			})
		})
	}
	withRig(t, knots, func(r *rig, _ *standIn) {
		r.intercept("getblocktemplate", func(w http.ResponseWriter, request *http.Request) {
			r.intercept("", hanging)
			endless(w, request)
		})
		r.start()
		r.wantRefusal(status.NodeTemplateRefused, "larger than 64 MiB")
	})
}

func TestTheSchemeIsBlamedOnlyUntilTheNodeHasAnswered(t *testing.T) {
	withRig(t, knots, func(r *rig, _ *standIn) {
		r.intercept("", hangingUp)
		r.start()
		wait(30 * time.Second)
		r.wantRefusal(status.PoolDown, "if the node has TLS")
		r.intercept("", nil)
		wait(15 * time.Second)
		r.wantHealthy()
		r.intercept("", hangingUp)
		wait(30 * time.Second)
		r.wantRefusal(status.PoolDown, `("the node closed the connection").`)
	})
}

func TestAMomentOfBusynessKeepsTheJob(t *testing.T) {
	withRig(t, maxcoin, func(r *rig, _ *standIn) {
		r.start()
		r.intercept("", saying(http.StatusServiceUnavailable, ""))
		wait(5 * time.Second)
		r.wantHealthy()
	})
}

func TestNothingIsMinedThatTheNodeWouldRefuse(t *testing.T) {
	for words, c := range map[string]struct {
		prepare func(*rig, *standIn)
		code    status.Code
	}{
		"invalid or of another network": {func(r *rig, _ *standIn) { r.settings.Address = "1BitcoinEaterAddressDontSendf59kuE" }, status.NodeAddressRefused},
		`saying "bad-cb-amount"`:        {func(_ *rig, n *standIn) { n.extra = object{"coinbasevalue": reward + 1} }, status.NodeTemplateRefused},
		`saying "bad-txnmrklroot"`:      {func(r *rig, _ *standIn) { r.settings.Spec = keccak.Keccak }, status.NodeTemplateRefused},
		`demands the rule "!other"`:     {func(_ *rig, n *standIn) { n.extra = object{"rules": []string{"!other"}} }, status.NodeTemplateRefused},
		"with the mweb rule":            {func(r *rig, _ *standIn) { r.intercept("getblocktemplate", refusing(-8, "call with the mweb rule")) }, status.NodeTemplateRefused},
	} {
		t.Run(words, func(t *testing.T) {
			withRig(t, creativecoin, func(r *rig, n *standIn) {
				c.prepare(r, n)
				r.start()
				if r.wantRefusal(c.code, words); !r.snapshot().Pools[0].LastJob.IsZero() {
					r.t.Error("there was a job")
				}
			})
		})
	}
}

func TestADemandThatComesLaterEndsTheJob(t *testing.T) {
	withRig(t, knots, func(r *rig, n *standIn) {
		r.start()
		n.change(func() { n.extra = object{"payee": "X", "payee_amount": 5} })
		n.rebuild(2, 1)
		wait(10 * time.Second)
		r.wantRefusal(status.NodeTemplateRefused, "further payee")
	})
}

func TestAProposalThatCameTooLateIsMadeAgain(t *testing.T) {
	withRig(t, knots, func(r *rig, n *standIn) {
		r.intercept("proposal", result(`"inconclusive-not-best-prevblk"`))
		r.start()
		r.wantHealthy()
		r.intercept("proposal", result(`"bad-cb-height"`))
		n.rebuild(2, 1)
		wait(10 * time.Second)
		r.wantRefusal(status.NodeTemplateRefused, "bad-cb-height")
	})
}

func TestSignetIsRefusedPlainly(t *testing.T) {
	for _, prepare := range []func(*rig, *standIn){
		func(r *rig, _ *standIn) { r.intercept("getblockchaininfo", result(`{"chain": "signet"}`)) },
		func(r *rig, _ *standIn) {
			r.intercept("getblocktemplate", refusing(-8, "must be called with the signet rule set"))
		},
		func(_ *rig, n *standIn) { n.extra = object{"rules": []string{"!signet"}} },
	} {
		withRig(t, knots, func(r *rig, n *standIn) {
			prepare(r, n)
			r.start()
			if s := r.snapshot(); s.Pools[0].Up || !strings.Contains(s.Health.Problems[0].Text, "on signet, whose blocks must be signed") {
				r.t.Errorf("the problems are %+v", s.Health.Problems)
			}
		})
	}
}

// Every other test has a node that demands the coinbase of BIP 54.
func TestACoinThatForbidsALockTimeGetsNone(t *testing.T) {
	withRig(t, creativecoin, func(r *rig, n *standIn) {
		n.finalOnly = true
		r.start()
		r.find(r.currentJob())
		r.find(r.currentJob())
		r.wantBlocks(counts{found: 2, accepted: 2})
	})
}

func TestACookieIsReadAgainAfterARestart(t *testing.T) {
	withRig(t, knots, func(r *rig, n *standIn) {
		r.settings.Cookie = filepath.Join(r.t.TempDir(), ".cookie")
		r.start()
		r.wantRefusal(status.NodeLoginRefused, "cannot read the cookie")
		for i, form := range []string{"__cookie__:%s", "\uFEFF__cookie__:%s \r\n\r\n"} {
			password := fmt.Sprint("secret", i)
			n.change(func() { n.password = password })
			if err := os.WriteFile(r.settings.Cookie, fmt.Appendf(nil, form, password), 0o600); err != nil {
				r.t.Fatal(err)
			}
			wait(10 * time.Second)
			r.wantHealthy()
		}
	})
}

func TestANodeBacksUpAPoolAndIsBackedUp(t *testing.T) {
	withRig(t, knots, func(r *rig, n *standIn) {
		first, last := &fakePool{name: "first"}, &fakePool{name: "last"}
		first.setDown(true)
		r.start(first, r.settings, last)
		r.wantHeight(2)
		n.change(func() { n.down = true })
		if wait(longPolling.probe); r.currentJob().ID != "last" {
			r.t.Errorf("mining %s while the node is down", r.currentJob().ID)
		}
		n.change(func() { n.down = false })
		wait(30 * time.Second)
		r.wantHeight(2)
	})
}

func TestABackupNodeThatHangsDelaysNoPool(t *testing.T) {
	withRig(t, knots, func(r *rig, _ *standIn) {
		r.intercept("", hanging)
		r.start(&fakePool{name: "first", down: true}, r.settings, &fakePool{name: "last"})
		if id := r.currentJob().ID; id != "last" {
			r.t.Errorf("mining %s", id)
		}
	})
}

func TestAnyChangeMakesAnotherNode(t *testing.T) {
	node := Node{Spec: sha256d.SHA256d, URL: "http://node:1", Address: "A", Fingerprint: []byte{1}}
	same, other := node, node
	same.Fingerprint, other.Address = []byte{1}, "B"
	if !node.Equal(same) || node.Equal(other) || node.Equal(new(fakePool)) {
		t.Error("Equal does not go by the settings")
	}
}

func TestSettingsThatCannotWorkAreRefused(t *testing.T) {
	for words, node := range map[string]Node{
		"--coinbase-addr": {},
		"room for 84":     {Address: "A", Signature: strings.Repeat("s", 85)},
	} {
		if _, err := failover.New(failover.Config{Upstreams: []failover.Upstream{node}}); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%+v gives %v", node, err)
		}
	}
}
