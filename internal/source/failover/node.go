package failover

import (
	"time"

	"github.com/lodeminer/lode/internal/status"
)

// This file has what sets a node apart from a pool.

// lateBlockTime is how long a node that has left the list still takes finds, which
// need no connection. A device that takes longer to hand one over has hung.
const lateBlockTime = 10 * time.Minute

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

// describeNode returns a node's figures, or nil for a pool.
func (e *entry) describeNode(hashrate float64) *status.Node {
	if e.node == nil {
		return nil
	}
	node := e.node.Describe()
	if hashrate > 0 {
		node.Expected = e.status.ShareHashes / hashrate
	}
	return &node
}

func (e *entry) nodeProblem() status.Problem {
	problem := status.Problem{Code: status.PoolManyRejects, Text: "Many blocks miss", Cure: "See the node's log, and check -a and the node's clock."}
	if e.measure.PaysNothing() {
		problem.Code, problem.Text = status.PoolNotPaying, "No block reaches"
	}
	problem.Text += " the node's main chain" + saying(e.words) + "."
	return problem
}
