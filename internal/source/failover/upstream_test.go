package failover

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/stratum"
	"github.com/lodeminer/lode/work"
)

// A fakeNode is an upstream that is no Stratum pool, and its own client. It
// gives one job, and accepts every share.
type fakeNode struct {
	handler stratum.Handler
	stopped chan struct{}
}

func (*fakeNode) Info() Info                  { return Info{URL: "node"} }
func (n *fakeNode) Equal(other Upstream) bool { return other == n }

func (n *fakeNode) NewClient(_ Config, handler stratum.Handler) (Client, error) {
	n.handler = handler
	return n, nil
}

func (n *fakeNode) Run(ctx context.Context, connection uint64) error {
	select {
	case <-n.stopped:
	default:
		n.handler.Work(&work.Job{ID: "node/1", Connection: connection, Clean: true}, "node")
	}
	select {
	case <-n.stopped:
		return errors.New("the node has stopped")
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (n *fakeNode) Submit(_ context.Context, share work.Share) {
	n.handler.Judge(stratum.Verdict{Share: share, Outcome: stratum.Accepted})
}

func TestAnotherKindOfUpstreamStandsBesidePools(t *testing.T) {
	alone(t, setup{}, func(m *testMiner, p *fakePool) {
		node := &fakeNode{stopped: make(chan struct{})}
		if err := m.SetUpstreams([]Upstream{node, p.upstream()}); err != nil {
			t.Fatal(err)
		}
		time.Sleep(5 * second)
		if pools := m.describe(); pools[0].URL != "node" || !pools[0].Active || pools[0].Shares[status.Accepted] == 0 || pools[1].Up {
			t.Errorf("the pools are %+v", pools)
		}
		close(node.stopped)
		m.wantMining(p, second)
		m.wantOneWarning("the node has stopped")
	})
}
