package failover

import (
	"cmp"
	"context"
	"slices"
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
	e.updateRecord()
	return true
}

func (e *entry) hasUnsent() bool {
	if e.node == nil {
		return false
	}
	node, _ := e.node.Describe()
	return node.Unsent > 0
}

// updateRecord brings a node's figures into its record, and returns its
// problems. The counts are added, since a record outlasts a client.
func (e *entry) updateRecord() []status.Problem {
	if e.node == nil {
		return nil
	}
	own, problems := e.node.Describe()
	node, before := own, cmp.Or(e.status.Node, new(status.Node))
	node.Found += before.Found - e.counted.Found
	node.Accepted += before.Accepted - e.counted.Accepted
	node.Refused += before.Refused - e.counted.Refused
	node.Orphaned += before.Orphaned - e.counted.Orphaned
	e.status.Node, e.counted = &node, own
	return problems
}

// describeNodes updates the records of all nodes, and reports their own problems.
// The listed ones come last, since one may share its record with one that has left.
func (s *Source) describeNodes(snapshot *status.Snapshot) {
	hashrate := snapshot.Total().Hashrate
	for _, e := range slices.Concat(s.removed, s.entries) {
		if e.report(snapshot, e.updateRecord()...); e.node != nil && hashrate > 0 {
			e.status.Node.Expected = e.status.ShareHashes / hashrate
		}
	}
}

func (p *payment) nodeProblem() status.Problem {
	problem := p.problem()
	problem.Text = "No block reaches the node's main chain" + saying(p.reason) + "."
	problem.Cure = "See the node's log, and check -a and the node's clock."
	return problem
}
