package node

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/statustest"
	"github.com/lodeminer/lode/stratum"
)

func TestABlockOutlivesLode(t *testing.T) {
	eachFlavor(t, func(r *rig, n *standIn) {
		r.start()
		restore := findWhileDown(r, n)
		began := time.Now()
		if _ = r.stop(); time.Since(began) > 1250*time.Millisecond || statustest.Events[event.BlockNotDelivered](&r.log) == nil {
			r.t.Errorf("it took %v to stop, or said nothing", time.Since(began))
		}
		r.wantVerdicts(stratum.Lost)
		r.start()
		restore()
		r.wantBlocks(counts{found: 1, accepted: 1})
	})
}

func TestABlockOutlivesLodeThoughItsNodeIsAnIdleBackup(t *testing.T) {
	eachFlavor(t, func(r *rig, n *standIn) {
		r.start()
		restore := findWhileDown(r, n)
		_ = r.stop()
		r.start(&fakePool{name: "pool"}, r.settings)
		wait(maxIdleLook / 2)
		restore()
		r.wantBlocks(counts{found: 1, accepted: 1})
		r.wantHealthy()

		templates := n.count("getblocktemplate")
		if wait(time.Hour); n.count("getblocktemplate") != templates {
			r.t.Error("the idle node is still being asked")
		}
	})
}

// restartWithAnIdleNodeBehind leaves a block of height 5 saved, and the node as a
// backup whose tip is at height 1.
func restartWithAnIdleNodeBehind(r *rig, n *standIn) {
	n.rebuild(2, 3)
	r.start()
	findWhileDown(r, n)
	_ = r.stop()
	n.rebuild(2, 0)
	n.change(func() { n.down = false })
	r.start(&fakePool{name: "pool"}, r.settings)
}

func TestASavedBlockWaitsForAnIdleNodeThatIsBehindItsParent(t *testing.T) {
	withRig(t, maxcoin, func(r *rig, n *standIn) {
		restartWithAnIdleNodeBehind(r, n)
		templates := n.count("getblocktemplate")
		if wait(time.Minute); n.count("getblocktemplate") != templates {
			r.t.Error("it asks for templates while the tip stands still")
		}
		n.rebuild(2, 3)
		wait(idleRetry)
		r.wantBlocks(counts{found: 1, accepted: 1})
	})
}

func TestAnIdleNodeThatRefusesIsLeftAloneInTheEnd(t *testing.T) {
	withRig(t, knots, func(r *rig, n *standIn) {
		r.start()
		r.find(r.currentJob())
		_ = r.stop()
		r.intercept("validateaddress", result(`{"isvalid": false}`))
		r.start(&fakePool{name: "pool"}, r.settings)
		wait(maxIdleLook)
		calls := n.count("validateaddress")
		if wait(time.Hour); calls < 100 || n.count("validateaddress") != calls {
			r.t.Errorf("%d calls, and later %d", calls, n.count("validateaddress"))
		}
		wantGivenUp(r, "address")
	})
}

func TestAnIdleNodeThatStaysBehindIsNamed(t *testing.T) {
	withRig(t, maxcoin, func(r *rig, n *standIn) {
		restartWithAnIdleNodeBehind(r, n)
		wait(maxIdleLook + time.Minute)
		wantGivenUp(r, "its tip is at height 1")
	})
}

func wantGivenUp(r *rig, reason string) {
	r.t.Helper()
	givesReason := func(warning statustest.Record) bool {
		return warning.Attrs["block_dir"] != nil && strings.Contains(fmt.Sprint(warning.Attrs["error"]), reason)
	}
	if !slices.ContainsFunc(r.log.Records(slog.LevelWarn), givesReason) {
		r.t.Errorf("no warning gives the reason %q:\n%s", reason, r.logged())
	}
}

func TestAnIdleBackupNodeIsNotCalledWithoutASavedBlock(t *testing.T) {
	withRig(t, knots, func(r *rig, n *standIn) {
		r.start(&fakePool{name: "pool"}, r.settings)
		if wait(time.Hour); n.count("getblockcount")+n.count("validateaddress")+n.count("getblocktemplate") > 0 {
			r.t.Error("it was called")
		}
	})
}

// findAndCrash leaves the node down, and without the block that it has accepted.
func findAndCrash(r *rig, n *standIn) {
	r.start()
	r.find(r.currentJob())
	n.change(func() { n.down = true })
	n.rebuild(2, 0)
	wait(time.Second)
}

func TestABlockThatANodeLostInACrashIsSentAgain(t *testing.T) {
	withRig(t, maxcoin, func(r *rig, n *standIn) {
		findAndCrash(r, n)
		n.change(func() { n.down = false })
		wait(5 * time.Second)
		r.wantHeight(3)
	})
}

func TestABlockThatANodeLostIsSentUntilItAnswers(t *testing.T) {
	withRig(t, maxcoin, func(r *rig, n *standIn) {
		findAndCrash(r, n)
		r.intercept("submitblock", hangingUp)
		n.change(func() { n.down = false })
		wait(10 * time.Second)
		r.intercept("", nil)
		wait(time.Minute)
		r.wantHeight(3)
		r.wantBlocks(counts{found: 1, accepted: 1})
	})
}

func TestASavedBlockForAnotherAddressIsLeftAlone(t *testing.T) {
	withRig(t, maxcoin, func(r *rig, n *standIn) {
		r.start()
		r.find(r.currentJob())
		_ = r.stop()
		n.rebuild(2, 0)
		r.settings.Address = base58Address(112, keccak256)
		r.start()
		r.wantBlocks(counts{})
	})
}
