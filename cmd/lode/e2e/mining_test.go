package e2e

import (
	"bufio"
	"io"
	"math"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/localpool"
	"github.com/lodeminer/lode/internal/testenv/harness"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/deti"
	"github.com/lodeminer/lode/kernels/ethash"
	"github.com/lodeminer/lode/kernels/keccak"
)

func TestCountsAgreeWithThePool(t *testing.T) {
	for _, spec := range []*kernels.Spec{keccak.Keccak, deti.DETI} {
		t.Run(spec.Name, func(t *testing.T) {
			p := harness.StartPool(t, localpool.Config{Spec: spec, Difficulty: difficultyFor(spec, 1<<13), JobInterval: time.Hour})
			m := mineAt(t, spec, p.Addr())
			m.AwaitAccepted(1000)
			metrics := settle(t, m)
			m.Until("the accepted counts to be equal", func() bool {
				metrics = m.Metrics()
				return metrics.Shares("accepted") == int(p.Stats().Total.Accepted)
			})
			wantNoWaste(t, metrics)
			wantNoBadShares(t, p)

			// Hashes that are claimed and not done, or shares that are missed, show here.
			total := p.Stats().Total
			luck, sigma := total.Hashes/metrics.Sum("lode_hashes_total"), 1/math.Sqrt(float64(total.Accepted))
			if math.Abs(luck-1) > 6*sigma {
				t.Errorf("the pool credits %.3f of the miner's hashes, want 1 ± %.3f", luck, 6*sigma)
			}
		})
	}
}

// sealPool is an Ethash pool at which a miner with no dataset has shares at once.
func sealPool(t *testing.T, config localpool.Config) *localpool.Pool {
	t.Helper()
	config.Difficulty = difficultyFor(config.Spec, 16)
	return harness.StartPool(t, config)
}

func TestEveryEthashDialect(t *testing.T) {
	for scheme, dialect := range map[string]string{
		"stratum1+tcp": "eth-proxy",
		"stratum2+tcp": "EthereumStratum/1.0.0",
		"stratum3+tcp": "EthereumStratum/2.0.0",
		"http":         "getwork",
	} {
		t.Run(scheme, func(t *testing.T) {
			t.Parallel()
			p := sealPool(t, localpool.Config{Spec: ethash.Ethash})
			m := mineAt(t, ethash.Ethash, scheme+"://"+p.Addr())
			m.AwaitAccepted(1)
			if got := m.Status().Pools[0].Dialect; !strings.HasPrefix(got, dialect) {
				t.Errorf("the dialect is %s, want %s", got, dialect)
			}
			wantGoodRun(t, m, p)
		})
	}
}

// Plain stratum has no scheme of its own, and is the last that lode tries.
func TestPlainEthashStratumIsDetected(t *testing.T) {
	p := sealPool(t, localpool.Config{Spec: ethash.Ethash})
	front := listen(t, "127.0.0.1:0")
	serveEach(t, front, func(miner net.Conn) {
		lines := bufio.NewReader(miner)
		greeting, _ := lines.ReadString('\n')
		if strings.Contains(greeting, "mining.subscribe") && !strings.Contains(greeting, "EthereumStratum") {
			forward(t, miner, io.MultiReader(strings.NewReader(greeting), lines), p.Addr())
		}
	})
	wantGoodRun(t, mineAt(t, ethash.Ethash, "stratum+tcp://"+front.Addr().String()), p)
}

func TestSharesStayGoodAcrossAnEpochChange(t *testing.T) {
	p := sealPool(t, localpool.Config{Spec: ethash.Etchash, EpochInterval: 5 * time.Second})
	m := mineAt(t, ethash.Etchash, "stratum2+tcp://"+p.Addr())
	m.AwaitAccepted(1)
	first := m.Metrics().Sum("lode_dag_epoch")
	m.Until("the next epoch", func() bool { return m.Metrics().Sum("lode_dag_epoch") > first })
	m.AwaitAccepted(int(p.Stats().Total.Accepted) + 3)
	wantGoodRun(t, m, p)
}
