package failover

import (
	"context"
	"sync"
	"time"

	"github.com/lodeminer/lode/internal/status"
)

// This file has what sets a node apart from a pool.

// maxDelivery is how long a node that has left the list is still sent its blocks.
const maxDelivery = time.Hour

func (e *entry) noun() string {
	if e.node != nil {
		return "node"
	}
	return "pool"
}

// waitingBackupNode reports whether e is a backup node with no job. The pools
// after it do not wait to see whether it will give one.
func (s *Source) waitingBackupNode(e *entry) bool {
	return e.node != nil && e != s.entries[0] && e.job == nil
}

func (e *entry) startDelivery(ctx context.Context, running *sync.WaitGroup) {
	if e.node != nil && e.stopDelivery == nil {
		ctx, e.stopDelivery = context.WithCancel(ctx)
		running.Go(func() { e.node.Deliver(ctx) })
	}
}

// endDelivery reports whether an entry that has left the list may be forgotten.
func (e *entry) endDelivery(now time.Time) bool {
	if e.hasUnsent() && now.Sub(e.listedAt) < maxDelivery {
		return false
	}
	if e.stopDelivery != nil {
		e.stopDelivery()
	}
	return true
}

func (e *entry) hasUnsent() bool {
	if e.node == nil {
		return false
	}
	node, _ := e.node.Describe()
	return node.Unsent > 0
}

// describeNode reports a node's own problems, and returns its figures. It
// returns nil for a pool.
func (e *entry) describeNode(snapshot *status.Snapshot) *status.Node {
	if e.node == nil {
		return nil
	}
	node, problems := e.node.Describe()
	e.report(snapshot, problems...)
	if hashrate := snapshot.Total().Hashrate; hashrate > 0 {
		node.Expected = e.status.ShareHashes / hashrate
	}
	return &node
}

func (p *payment) nodeProblem() status.Problem {
	problem := p.problem()
	problem.Text = "No block reaches the node's main chain" + saying(p.reason) + "."
	problem.Cure = "See the node's log, and check -a and the node's clock."
	return problem
}
