//go:build interop && linux

package e2e

import (
	"net"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/localpool"
	"github.com/lodeminer/lode/internal/testenv/harness"
	"github.com/lodeminer/lode/kernels/ethash"
)

// epochsPart is the fraction of a soak that is spent on Ethash: a tenth.
const epochsPart = 10

// TestSoakWithAlternatingEpochs mines at a port that changes between two pools
// every 3 s, each at a different epoch.
func TestSoakWithAlternatingEpochs(t *testing.T) {
	if *soakLength == 0 {
		t.Skip("runs only with -soak LENGTH")
	}
	const turn = 3 * time.Second
	var pools []*localpool.Pool
	for epoch := range 2 {
		pools = append(pools, sealPool(t, localpool.Config{Spec: ethash.Ethash, Epoch: epoch, JobInterval: time.Hour}))
	}
	var turns atomic.Int64
	front := listen(t, "127.0.0.1:0")
	serveEach(t, front, func(miner net.Conn) {
		defer time.AfterFunc(turn, func() { miner.Close() }).Stop()
		forward(t, miner, miner, pools[turns.Add(1)%2].Addr())
	})
	m := mineAt(t, ethash.Ethash, "stratum2+tcp://"+front.Addr().String(), harness.JSONLog)
	awaitShareAtEach := func() {
		for _, p := range pools {
			before := p.Stats().Total.Accepted
			m.Until("a share of each epoch", func() bool { return p.Stats().Total.Accepted > before })
		}
	}

	awaitShareAtEach()
	for end := time.Now().Add(*soakLength / epochsPart); time.Now().Before(end); {
		awaitShareAtEach()
	}
	m.Until("earning, with no problem", func() bool { return isEarning(m.Metrics()) })
	wantNoWaste(t, m.Metrics())
	for epoch, p := range pools {
		wantNoBadShares(t, p)
		built := slices.DeleteFunc(m.Records("cache built"), func(r harness.Record) bool { return r["epoch"] != float64(epoch) })
		if builds := len(built); builds != 1 {
			t.Errorf("epoch %d's cache was built %d times in %d turns", epoch, builds, turns.Load())
		}
	}
	t.Logf("%d turns, %d shares", turns.Load(), m.Metrics().Shares("accepted"))
}
