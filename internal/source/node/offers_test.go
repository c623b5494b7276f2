package node

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/source/failover"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/stratum"
)

func (r *rig) wantMiningAt(url string) {
	r.t.Helper()
	if pool := r.snapshot().Pools; !slices.ContainsFunc(pool, func(p status.Pool) bool { return p.Active && p.URL == url }) {
		r.t.Errorf("it does not mine at %s: %+v", url, pool)
	}
}

func TestABlockGoesToEveryNodeOfItsChainAndCountsOnce(t *testing.T) {
	eachFlavor(t, func(r *rig, n *standIn) {
		backup, other := r.another()
		r.start(r.settings, backup)
		r.find(r.currentJob())
		r.wantBlocks(counts{found: 1, accepted: 1})
		if got := locked(&other.mu, &other.submitted); len(got) != 1 || !slices.Equal(got, locked(&n.mu, &n.submitted)) {
			r.t.Errorf("the idle node got %q", got)
		}
	})
}

func TestANodeOfAnotherChainHasNoSay(t *testing.T) {
	withRig(t, knots, func(r *rig, n *standIn) {
		backup, other := r.another()
		other.rebuild(1, 5)
		r.start(r.settings, backup)
		restore := findWhileDown(r, n)
		wait(time.Minute)
		restore()
		if r.wantVerdicts(stratum.Accepted); other.count("submitblock") != 0 {
			t.Error("it was sent the block")
		}
	})
}

func TestANodeThatTakesNoBlocksIsLeftUntilItDoes(t *testing.T) {
	for name, answer := range map[string]http.HandlerFunc{
		"403": saying(http.StatusForbidden, ""), "too large": saying(http.StatusRequestEntityTooLarge, "nginx"),
		"no such method": refusing(unknownMethod, ""), "not allowed": refusing(-1, "not allowed"), "hangs up": hangingUp, "hangs": hanging,
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, knots, func(r *rig, n *standIn) {
				backup, _ := r.another()
				r.intercept("submitblock", answer)
				r.start(r.settings, backup)
				r.find(r.currentJob())
				r.wantBlocks(counts{found: 1, accepted: 1})
				n.rebuild(2, 1) // the chain moves on
				wait(30 * time.Second)
				for range 10 {
					r.wantMiningAt(backup.URL)
					wait(time.Minute)
				}
				if !slices.ContainsFunc(r.snapshot().Health.Problems, func(p status.Problem) bool { return strings.Contains(p.Text, "takes no blocks") }) {
					t.Errorf("the problems are %+v", r.snapshot().Health.Problems)
				}
				r.intercept("", nil)
				wait(maxSendTime + time.Minute)
				r.wantMiningAt(r.settings.URL)
				r.wantHealthy()
			})
		})
	}
}

func TestNothingIsMinedAtAnOnlyNodeThatTakesNoBlocks(t *testing.T) {
	withRig(t, knots, func(r *rig, _ *standIn) {
		r.intercept("submitblock", saying(http.StatusForbidden, ""))
		r.start()
		r.find(r.currentJob())
		wait(15 * time.Second)
		r.wantRefusal(status.NodeBlockUnsent, "forbids submitblock")

		backup, _ := r.another() // the cure
		r.relist(r.settings, backup)
		wait(time.Second)
		r.wantVerdicts(stratum.Accepted)
	})
}

func TestOneNodesAcceptanceOutweighsAnothersRefusal(t *testing.T) {
	withRig(t, knots, func(r *rig, _ *standIn) {
		backup, other := r.another()
		r.intercept("submitblock", result(`"time-too-new"`))
		other.intercept = func(http.ResponseWriter, *http.Request, string) bool { time.Sleep(time.Second); return false }
		r.start(r.settings, backup)
		r.find(r.currentJob())
		wait(5 * time.Second)
		r.wantBlocks(counts{found: 1, accepted: 1})
		r.wantProblem(status.NodeBlockRefused, "time-too-new")
	})
}

func TestOnlyItsOwnNodeCanCallABlockInvalid(t *testing.T) {
	withRig(t, knots, func(r *rig, n *standIn) {
		backup, other := r.another()
		other.answerWith("submitblock", result(`"time-too-new"`))
		r.start(r.settings, backup)
		restore := findWhileDown(r, n)
		wait(time.Minute)
		restore()
		r.wantVerdicts(stratum.Accepted)
	})
}

func TestAnyNodeCanShowThatABlockCameTooLate(t *testing.T) {
	withRig(t, knots, func(r *rig, n *standIn) {
		backup, other := r.another()
		other.rebuild(2, 1)
		r.start(r.settings, backup)
		findWhileDown(r, n)
		r.wantBlocks(counts{found: 1, orphaned: 1})
	})
}

func TestAnAcceptanceCountsEvenAfterARefusal(t *testing.T) {
	withRig(t, knots, func(r *rig, _ *standIn) {
		backup, other := r.another()
		r.intercept("submitblock", result(`"time-too-new"`))
		other.down = true
		r.start(r.settings, backup)
		r.find(r.currentJob())
		wait(time.Minute)
		other.change(func() { other.down = false })
		wait(maxRecheck)
		r.wantBlocks(counts{found: 1, refused: 1, accepted: 1})
	})
}

func TestABlockThatItsOwnNodeMissedCountsOnce(t *testing.T) {
	withRig(t, knots, func(r *rig, n *standIn) {
		backup, _ := r.another()
		r.start(r.settings, backup)
		restore := findWhileDown(r, n)
		wait(time.Minute)
		restore()
		r.wantBlocks(counts{found: 1, accepted: 1})
	})
}

func TestNodesThatForbidGetblockhashStillGetBlocks(t *testing.T) {
	withRig(t, knots, func(r *rig, n *standIn) {
		backup, other := r.another()
		other.answerWith("getblockhash", saying(http.StatusForbidden, ""))
		r.start(r.settings, backup)
		findWhileDown(r, n)
		wait(10 * time.Second)
		r.find(r.currentJob())
		r.wantVerdicts(stratum.Accepted, stratum.Accepted)
	})
}

func TestANewLoginIsNotBlamedForTheOldOnesRefusal(t *testing.T) {
	withRig(t, knots, func(r *rig, _ *standIn) {
		r.intercept("submitblock", saying(http.StatusForbidden, ""))
		r.start()
		r.find(r.currentJob())
		wait(time.Minute)
		trusted := r.settings
		trusted.User = "admin"
		for user, want := range map[*Node]bool{&r.settings: false, &trusted: true} {
			if err := failover.Probe(r.t.Context(), r.config([]failover.Upstream{*user})); (err == nil) != want {
				t.Errorf("a probe as %s gives %v", user.User, err)
			}
		}
	})
}
