//go:build interop

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lodeminer/lode/internal/testenv/harness"

	"github.com/lodeminer/lode/internal/testenv"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/ethash"
	"github.com/lodeminer/lode/kernels/keccak"
	"github.com/lodeminer/lode/kernels/sha256d"
	"github.com/lodeminer/lode/kernels/shavite"
)

// install copies a folder of testdata out of the checkout, runs a command in
// the copy, and returns its path.
func install(t *testing.T, name, program string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		testenv.Missing(t, program)
	}
	command := exec.Command(program, args...)
	command.Dir = t.TempDir()
	command.Env = append(command.Environ(), "CGO_ENABLED=0")
	if err := os.CopyFS(command.Dir, os.DirFS(filepath.Join("testdata", name))); err != nil {
		t.Fatal(err)
	}
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", command, err, output)
	}
	return command.Dir
}

func TestNPMPoolAcceptsEveryShare(t *testing.T) {
	launcher := filepath.Join(install(t, "npmpool", "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"), "launch.js")
	for _, spec := range []*kernels.Spec{keccak.Keccak, keccak.KeccakC, sha256d.SHA256d, shavite.SHAvite3} {
		t.Run(spec.Name, func(t *testing.T) {
			addr := harness.FreeAddr(t)
			_, port, _ := net.SplitHostPort(addr)
			// Not too easy: this pool hangs up on a miner that sends 10 KiB at once.
			peer := harness.Start(t, "node", launcher, spec.Name, port, fmt.Sprint(difficultyFor(spec, 1<<20)))
			peer.Await("pool: ready")

			m := mineAt(t, spec, "stratum+tcp://"+addr)
			m.AwaitAccepted(20)
			wantNoWaste(t, settle(t, m))
			m.Until("the accepted counts to be equal", func() bool {
				return m.Metrics().Shares("accepted") == strings.Count(peer.Output(), "pool: accepted")
			})
			if strings.Contains(peer.Output(), "pool: refused") {
				t.Error("the pool refused a share")
			}
		})
	}
}

func TestGoEthereumAcceptsSeals(t *testing.T) {
	addr := harness.FreeAddr(t)
	peer := harness.Start(t, filepath.Join(install(t, "geth", "go", "build", "-o", "geth", "."), "geth"), addr)
	harness.AwaitListener(t, addr)

	m := mineAt(t, ethash.Ethash, "http://"+addr)
	peer.Await("sealed 3\n")
	m.AwaitAccepted(3)
	wantNoWaste(t, m.Metrics())
	m.Stop()
}

func TestMiningThroughWebsockify(t *testing.T) {
	// It takes binary frames only, which lode has to be told or to find out.
	for name, flags := range map[string][]string{"told": {"--ws-binary"}, "untold": nil} {
		t.Run(name, func(t *testing.T) {
			p, addr := quickPool(t, keccak.Keccak), harness.FreeAddr(t)
			harness.Start(t, "websockify", addr, p.Addr())
			harness.AwaitListener(t, addr)
			wantGoodRun(t, mineAt(t, keccak.Keccak, "ws://"+addr, flags...), p)
		})
	}
}
