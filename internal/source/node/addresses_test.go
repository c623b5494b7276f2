package node

import (
	"context"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/source/failover"
)

// startWithTwoAddresses starts a run in which the first address of one node hangs up on every call.
func (r *rig) startWithTwoAddresses(n Node, second *standIn, list ...failover.Upstream) {
	r.resolves = true
	r.keeper = NewKeeper(r.log.Logger(), r.spare)
	for _, upstream := range list {
		settings := upstream.(Node)
		settings.keeper = r.keeper
		picker := settings.addresses()
		picker.Lookup = func(context.Context, string) ([]net.IPAddr, error) {
			return []net.IPAddr{{IP: net.IPv4(127, 0, 0, 1)}, {IP: net.IPv4(127, 0, 0, 2)}}, nil
		}
		picker.Dial = func(ctx context.Context, _, address string) (net.Conn, error) {
			switch {
			case settings.URL != n.URL:
				return r.node.dial(ctx)
			case strings.HasPrefix(address, "127.0.0.2:"):
				return second.dial(ctx)
			}
			near, far := net.Pipe()
			return near, far.Close()
		}
	}
	r.startWithKeeper(r.keeper, list...)
}

func TestTemplatesAndBlocksMoveOnFromAnAddressThatHangsUp(t *testing.T) {
	withRig(t, knots, func(r *rig, n *standIn) {
		r.startWithTwoAddresses(r.settings, n, r.settings)
		wait(5 * time.Second)
		r.find(r.currentJob())
		r.wantBlocks(counts{found: 1, accepted: 1})
	})
}

func TestBlockReachesTheSecondAddressOfAnIdleNode(t *testing.T) {
	withRig(t, knots, func(r *rig, _ *standIn) {
		backup, other := r.another()
		r.startWithTwoAddresses(backup, other, r.settings, backup)
		restore := findWhileDown(r, r.node)
		defer restore()
		if wait(5 * time.Second); len(locked(&other.mu, &other.submitted)) != 1 {
			r.t.Error("the idle node did not get the block")
		}
	})
}
