package e2e

import (
	"bufio"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/localpool"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/kernels/progpow"
)

func TestKawPowOverEveryTransport(t *testing.T) {
	for _, scheme := range []string{"stratum+tcp", "stratum+ssl", "ws", "wss"} {
		t.Run(scheme, func(t *testing.T) {
			t.Parallel()
			p := sealPool(t, localpool.Config{Spec: progpow.KawPow})
			var pin []string
			if scheme == "stratum+ssl" || scheme == "wss" {
				pin = []string{"--tls-fingerprint", p.Fingerprint()}
			}
			wantGoodRun(t, mineAt(t, progpow.KawPow, scheme+"://"+p.Addr(), pin...), p)
		})
	}
}

func TestProgPowZFindsAPoolThatSpeaksOnlyEthProxy(t *testing.T) {
	p := sealPool(t, localpool.Config{Spec: progpow.ProgPowZ, Height: 1234})
	front := listen(t, "127.0.0.1:0")
	serveEach(t, front, func(miner net.Conn) {
		lines := bufio.NewReader(miner)
		if greeting, _ := lines.ReadString('\n'); strings.Contains(greeting, "eth_submitLogin") {
			forward(t, miner, io.MultiReader(strings.NewReader(greeting), lines), p.Addr())
		}
	})
	wantGoodRun(t, mineAt(t, progpow.ProgPowZ, front.Addr().String()), p)
}

// Each block has its own period, and the backup pool is in an earlier epoch.
func TestFiroPoWFollowsHeightsUpAndDown(t *testing.T) {
	spec := progpow.FiroPoW
	second, _ := spec.Rules.Epochs.Start(1)
	rising := sealPool(t, localpool.Config{Spec: spec, Height: second - 2, JobInterval: 250 * time.Millisecond})
	lower := sealPool(t, localpool.Config{Spec: spec, Height: 7})
	front, breakFront := breakableFront(t, rising.Addr())
	m := mineAt(t, spec, front, "-o", lower.Addr())
	m.Until("the next epoch", func() bool { return m.Metrics().Sum("lode_dag_epoch") == 1 })
	m.AwaitAccepted(int(rising.Stats().Total.Accepted) + 3)

	breakFront()
	m.Until("shares at the lower height", func() bool { return lower.Stats().Total.Accepted >= 3 })
	wantNoBadShares(t, rising)
	wantGoodRun(t, m, lower)
}

func TestTheWrongVariantIsNamed(t *testing.T) {
	p := sealPool(t, localpool.Config{Spec: progpow.FiroPoW, Height: 1400})
	m := mineAt(t, progpow.KawPow, p.Addr())
	m.AwaitProblem(status.PoolWrongAlgorithm, "It probably mines firopow")
	m.Stop()
}
