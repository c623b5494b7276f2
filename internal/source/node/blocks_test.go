package node

import (
	"errors"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/source/failover"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/stratum"
)

func TestABlockIsSentUntilTheNodeAnswers(t *testing.T) {
	for name, fault := range map[string]http.HandlerFunc{
		"hangs up": hangingUp, "hangs": hanging, "is starting": refusing(-28, "Loading"), "has a fault": refusing(-32603, "internal"),
		"is busy": saying(http.StatusServiceUnavailable, ""), "has another password": saying(http.StatusUnauthorized, ""),
		"says nothing": saying(http.StatusOK, ""), "gives no result": saying(http.StatusOK, "{}"),
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, knots, func(r *rig, _ *standIn) {
				r.start()
				r.intercept("", fault)
				r.find(r.currentJob())
				wait(time.Minute)
				r.wantBlocks(counts{found: 1, unsent: 1})
				if r.wantProblem(status.NodeBlockUnsent, "height 2"); len(r.saved()) != 1 {
					r.t.Error("the block is not saved")
				}
				r.intercept("", nil)
				wait(time.Minute)
				r.wantBlocks(counts{found: 1, accepted: 1})
				r.wantVerdicts(stratum.Accepted)
				r.wantHealthy()
			})
		})
	}
}

func TestABlockWaitsForANodeThatRestartsBehindItsParent(t *testing.T) {
	eachFlavor(t, func(r *rig, n *standIn) {
		n.rebuild(2, 3)
		r.start()
		job := r.currentJob()
		n.change(func() { n.down = true })
		wait(time.Minute)
		r.find(job) // its session is long over
		n.rebuild(2, 0)
		n.change(func() { n.down = false })
		wait(time.Minute)
		r.wantProblem(status.NodeBlockUnsent, "has not reached")
		n.rebuild(2, 3)
		wait(maxResend)
		r.wantBlocks(counts{found: 1, accepted: 1})
	})
}

func TestABlockWhoseAnswerWasLostIsStillAccepted(t *testing.T) {
	eachFlavor(t, func(r *rig, n *standIn) {
		r.start()
		r.intercept("getblockhash", hangingUp)
		r.find(r.currentJob())
		r.intercept("", nil)
		wait(time.Second)
		if r.wantBlocks(counts{found: 1, accepted: 1}); n.count("submitblock") != 2 {
			r.t.Errorf("%d submissions", n.count("submitblock"))
		}
	})
}

func TestABlockThatCameTooLateIsOrphanedWhateverTheNodeSays(t *testing.T) {
	eachFlavor(t, func(r *rig, n *standIn) {
		r.start()
		job := r.currentJob()
		n.rebuild(2, 1)
		wait(time.Second)
		r.find(job)
		r.wantBlocks(counts{found: 1, orphaned: 1})
		r.wantVerdicts(stratum.Stale)
		r.wantHealthy()
	})
}

func TestGetblockheaderStandsInForGetblockhash(t *testing.T) {
	withRig(t, btcd, func(r *rig, n *standIn) {
		r.intercept("getblockhash", refusing(unknownMethod, ""))
		r.start()
		r.find(r.currentJob())
		job := r.currentJob()
		n.rebuild(3, 1)
		r.find(job)
		r.wantVerdicts(stratum.Accepted, stratum.Stale)
	})
}

func TestABlockThatCannotBeLookedUpIsNotCalledOrphaned(t *testing.T) {
	withRig(t, knots, func(r *rig, n *standIn) {
		n.intercept = func(w http.ResponseWriter, _ *http.Request, method string) bool {
			withheld := slices.Contains([]string{"getblockhash", "getblockheader", "getblock"}, method)
			if withheld {
				refuse(w, unknownMethod, "")
			}
			return withheld
		}
		r.start()
		r.find(r.currentJob())
		wait(time.Minute)
		r.wantBlocks(counts{found: 1, unsent: 1})
	})
}

func TestNullAloneIsNoAcceptance(t *testing.T) {
	withRig(t, btcd, func(r *rig, _ *standIn) {
		r.start()
		r.intercept("submitblock", result("null"))
		r.find(r.currentJob())
		wait(10 * time.Second)
		r.intercept("", nil)
		r.find(r.currentJob())
		r.wantBlocks(counts{found: 2, accepted: 1, orphaned: 1})
	})
}

func TestABlockThatLeavesTheChainIsOrphaned(t *testing.T) {
	eachFlavor(t, func(r *rig, n *standIn) {
		r.start()
		r.find(r.currentJob())
		r.find(r.currentJob())
		n.rebuild(3, 2)
		wait(5 * time.Second)
		r.wantBlocks(counts{found: 2, accepted: 2, orphaned: 1})

		n.rebuild(3, maturity)
		wait(5 * time.Second)
		asked := n.count("getblockhash")
		if wait(2 * maxWatchPeriod); n.count("getblockhash") != asked {
			r.t.Error("a mature block is still watched")
		}
	})
}

func TestARefusalIsAProblemUntilABlockIsAccepted(t *testing.T) {
	for words, answer := range map[string]http.HandlerFunc{
		"time-too-new": result(`"time-too-new"`), "rejected": result(`"rejected"`), "false": result("false"), "decode failed": refusing(-22, "decode failed"),
	} {
		withRig(t, maxcoin, func(r *rig, n *standIn) {
			r.start()
			r.intercept("submitblock", answer)
			r.find(r.currentJob())
			wait(time.Minute)
			r.wantProblem(status.NodeBlockRefused, words)
			r.intercept("", nil)
			r.find(r.currentJob())
			r.wantBlocks(counts{found: 2, accepted: 1, refused: 1})
			r.wantVerdicts(stratum.Rejected, stratum.Accepted)
			if r.wantHealthy(); !slices.Equal(r.saved(), locked(&n.mu, &n.submitted)) {
				r.t.Error("the folder does not have the good block alone")
			}
		})
	}
}

func TestANodeThatRefusesEveryBlockIsLeft(t *testing.T) {
	withRig(t, maxcoin, func(r *rig, _ *standIn) {
		r.intercept("submitblock", result(`"rejected"`))
		r.start(r.settings, &fakePool{name: "backup"})
		for ; r.currentJob().ID != "backup"; wait(time.Second) {
			if r.find(r.currentJob()); r.finds > 30 {
				r.t.Fatal("it is still mined")
			}
		}
	})
}

func TestAFloodOfFindsGivesOneBlockForEachParent(t *testing.T) {
	withRig(t, knots, func(r *rig, n *standIn) {
		r.start()
		for range 10 {
			job := r.currentJob()
			for range 20 {
				r.find(job)
			}
			wait(10 * time.Second)
		}
		r.wantBlocks(counts{found: 10, accepted: 10})
		if r.wantHealthy(); n.count("submitblock") != 10 || len(r.saved()) != 10 {
			r.t.Errorf("%d blocks were sent, and %d saved", n.count("submitblock"), len(r.saved()))
		}
	})
}

func TestAnUnsentBlockHoldsADeviceOnlyBriefly(t *testing.T) {
	withRig(t, knots, func(r *rig, _ *standIn) {
		r.start()
		r.intercept("submitblock", hanging)
		began := time.Now()
		for range 20 {
			r.find(r.currentJob())
		}
		if held := time.Since(began); held != holdTime {
			r.t.Errorf("held for %v", held)
		}
	})
}

func TestAParentCanBeSolvedAgainOnceTheNodeHasLostItsBlock(t *testing.T) {
	withRig(t, knots, func(r *rig, n *standIn) {
		r.start()
		r.find(r.currentJob())
		wait(10 * time.Second)
		n.rebuild(2, 0)
		wait(time.Second)
		r.find(r.currentJob())
		r.wantHeight(3)
	})
}

// findWhileDown leaves a block unsent, and returns what brings the node back.
func findWhileDown(r *rig, n *standIn) (restore func()) {
	n.change(func() { n.down = true })
	r.find(r.currentJob())
	return func() {
		n.change(func() { n.down = false })
		wait(5 * time.Second)
		if len(locked(&n.mu, &n.chain)) != 3 {
			r.t.Error("the block did not reach the node")
		}
	}
}

func TestABlockOutlivesItsNodesTurnAsABackup(t *testing.T) {
	withRig(t, knots, func(r *rig, n *standIn) {
		pool := &fakePool{name: "pool", down: true}
		r.start(pool, r.settings)
		restore := findWhileDown(r, n)
		pool.setDown(false)
		wait(time.Minute)
		restore()
	})
}

func TestABlockOutlivesItsNodesPlaceInTheList(t *testing.T) {
	withRig(t, knots, func(r *rig, n *standIn) {
		r.start()
		restore := findWhileDown(r, n)
		r.relist(&fakePool{name: "pool"})
		wait(10 * time.Minute)
		r.wantProblem(status.NodeBlockUnsent, "connection refused")
		restore()
		r.wantVerdicts(stratum.Accepted)
		r.wantHealthy()
	})
}

func TestANewAddressIsPaidAndTheCountsGoOn(t *testing.T) {
	withRig(t, maxcoin, func(r *rig, n *standIn) {
		r.start()
		r.find(r.currentJob())
		r.settings.Address = base58Address(112, keccak256)
		n.change(func() { n.script = inkcoin.script })
		r.relist(r.settings)
		wait(time.Minute)
		r.find(r.currentJob())
		r.wantBlocks(counts{found: 2, accepted: 2})
	})
}

func TestRetriesDoNotRunOutOnAnUnsentBlock(t *testing.T) {
	withRig(t, knots, func(r *rig, n *standIn) {
		r.attempts = 1
		r.start()
		restore := findWhileDown(r, n)
		wait(time.Minute)
		restore()
		n.change(func() { n.down = true })
		if wait(time.Minute); !errors.Is(r.stop(), failover.ErrGaveUp) {
			r.t.Error("it never gave up")
		}
	})
}

func TestABlockOutlivesItsSource(t *testing.T) {
	withRig(t, knots, func(r *rig, n *standIn) {
		r.start()
		job := r.currentJob()
		n.change(func() { n.down = true })
		_ = r.halt()
		r.find(job)
		r.startSource(&fakePool{name: "a pool of another algorithm"})
		wait(10 * time.Minute)
		r.wantProblem(status.NodeBlockUnsent, "connection refused")
		n.change(func() { n.down = false })
		wait(maxResend)
		r.wantVerdicts(stratum.Accepted)
		r.wantHealthy()
	})
}

func TestALateFindReachesANodeThatHasLeftTheList(t *testing.T) {
	withRig(t, knots, func(r *rig, _ *standIn) {
		r.start()
		job := r.currentJob()
		r.relist(&fakePool{name: "pool"})
		wait(time.Minute)
		r.find(job)
		r.wantVerdicts(stratum.Accepted)
	})
}

func TestANodeThatHasLeftTheListIsGivenUpInTheEnd(t *testing.T) {
	withRig(t, knots, func(r *rig, n *standIn) {
		r.start()
		restore := findWhileDown(r, n)
		r.relist(&fakePool{name: "pool"})
		wait(maxUnlisted + time.Minute)
		r.wantVerdicts(stratum.Lost)
		r.wantHealthy()
		r.relist(r.settings)
		restore()
	})
}

func TestAFindAfterTheEndIsInTheLog(t *testing.T) {
	withRig(t, knots, func(r *rig, _ *standIn) {
		r.start()
		job := r.currentJob()
		_ = r.stop()
		r.find(job)
		r.wantValid(r.inLog())
	})
}
