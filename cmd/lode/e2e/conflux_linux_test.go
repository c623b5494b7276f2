//go:build interop

package e2e

import (
	"net"
	"path/filepath"
	"testing"

	"github.com/lodeminer/lode/internal/testenv"
	"github.com/lodeminer/lode/internal/testenv/harness"
	"github.com/lodeminer/lode/kernels/octopus"
)

// startConfluxNode returns the node, and an address on loopback that leads to its Stratum port.
func startConfluxNode(t *testing.T) (node *harness.Process, addr string) {
	t.Helper()
	const hashesPerBlock = "400"
	testenv.Program(t, "ip")
	launcher := installWithNPM(t, "conflux")
	socket := filepath.Join(t.TempDir(), "stratum")

	// The package forks the node. In a PID namespace, that child ends with the launcher.
	node = harness.Start(t, "unshare", "--map-root-user", "--net", "--pid", "--kill-child", "node", launcher, socket, hashesPerBlock)
	node.Await("node: ready")
	front := listen(t, "127.0.0.1:0")
	serveEach(t, front, func(miner net.Conn) { forwardOver(t, miner, miner, "unix", socket) })
	return node, front.Addr().String()
}

func TestConfluxNodeBuildsOnSolutions(t *testing.T) {
	node, addr := startConfluxNode(t)
	m := mineAt(t, octopus.Octopus, addr)
	m.AwaitAccepted(10)
	node.Await("node: height 5\n")
	metrics := settle(t, m)
	t.Logf("%d solutions were accepted, and %d stale", metrics.Shares("accepted"), metrics.Shares("stale"))
	wantNoWaste(t, metrics)
	m.Stop()
}
