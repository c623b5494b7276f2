//go:build interop

package e2e

import (
	"fmt"
	"math"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lodeminer/lode/internal/testenv"
	"github.com/lodeminer/lode/internal/testenv/harness"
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
	testenv.Program(t, program)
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

func installWithNPM(t *testing.T, name string) (launcher string) {
	t.Helper()
	return filepath.Join(install(t, name, "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"), "launch.js")
}

// An npmPool is a fork of NOMP, and looks like it to lode.
type npmPool struct {
	*harness.Process
	url string
}

// startNPMPool takes the pool's own difficulty factor, and the hashes that it
// credits for a share. Those must not be few: it hangs up on a miner that sends
// 10 KiB at once.
func startNPMPool(t *testing.T, launcher string, spec *kernels.Spec, factor int64, shareHashes float64) npmPool {
	t.Helper()
	addr := harness.FreeAddr(t)
	_, port, _ := net.SplitHostPort(addr)
	difficulty := shareHashes * float64(factor) / (1 << 32)
	peer := harness.Start(t, "node", launcher, spec.Name, port, fmt.Sprint(difficulty), fmt.Sprint(factor))
	peer.Await("pool: ready")
	return npmPool{peer, "stratum+tcp://" + addr}
}

func (p npmPool) count(verdict string) int { return strings.Count(p.Output(), "pool: "+verdict) }

// settle pauses a miner, and returns its metrics once they agree with the pool.
func (p npmPool) settle(t *testing.T, m *harness.Miner) harness.Metrics {
	t.Helper()
	metrics := settle(t, m)
	m.Until("the accepted counts to be equal", func() bool {
		metrics = m.Metrics()
		return metrics.Shares("accepted") == p.count("accepted")
	})
	return metrics
}

func TestNPMPool(t *testing.T) {
	launcher := installWithNPM(t, "npmpool")
	for _, spec := range []*kernels.Spec{keccak.Keccak, keccak.KeccakC, sha256d.SHA256d, shavite.SHAvite3} {
		t.Run("accepts every share of "+spec.Name, func(t *testing.T) {
			p := startNPMPool(t, launcher, spec, int64(spec.Rules.Factor), 1<<20)
			m := mineAt(t, spec, p.url, "-f", "1")
			m.AwaitAccepted(20)
			if wantNoWaste(t, p.settle(t, m)); p.count("refused") > 0 {
				t.Error("the pool refused a share")
			}
		})
	}
	for factor, maxRejects := range map[int64]int{128: 3, 256: 0} {
		t.Run(fmt.Sprint("credits all the work at a factor of ", factor), func(t *testing.T) {
			wantFullCredit(t, launcher, factor, maxRejects)
		})
	}
}

// wantFullCredit mines with no -f, so lode has to find the factor. It may have
// some shares rejected at first, and none in steady mining.
func wantFullCredit(t *testing.T, launcher string, factor int64, maxRejects int) {
	const (
		shareHashes  = 1 << 17
		firstShares  = 100
		steadyShares = 2500 // so that luck moves the tally by 2%, a fifth of the tolerance
	)
	p := startNPMPool(t, launcher, keccak.Keccak, factor, shareHashes)
	m := mineAt(t, keccak.Keccak, p.url)
	m.AwaitAccepted(firstShares)
	early := p.count("refused")
	for shares := 2 * firstShares; shares <= steadyShares; shares += firstShares {
		m.AwaitAccepted(shares) // in steps, since each wait has a limit
	}
	metrics := p.settle(t, m)

	tally := float64(p.count("accepted")) * shareHashes
	ofHashed, ofCredited := tally/metrics.Sum("lode_hashes_total"), tally/metrics.Sum("lode_accepted_hashes_total")
	t.Logf("the pool's tally is %.3f of lode's hashes, and %.3f of those that lode counts as credited; %d rejects",
		ofHashed, ofCredited, p.count("refused"))
	if math.Abs(ofHashed-1) > 0.1 || math.Abs(ofCredited-1) > 0.01 {
		t.Error("want the first within 10%, and the second within 1%")
	}
	if early > maxRejects || p.count("refused") > early {
		t.Errorf("%d of the rejects came at the start, want all and at most %d", early, maxRejects)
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
