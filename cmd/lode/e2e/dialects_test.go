//go:build unix

package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/localpool"
	"github.com/lodeminer/lode/internal/testenv/harness"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/autolykos2"
	"github.com/lodeminer/lode/kernels/octopus"
	"github.com/lodeminer/lode/kernels/quantus"
)

// busyPool has a job ten times a second, and a new block with every fourth.
func busyPool(t *testing.T, spec *kernels.Spec, height uint64) *localpool.Pool {
	t.Helper()
	config := localpool.Config{Spec: spec, Difficulty: difficultyFor(spec, 1<<12), JobInterval: 100 * time.Millisecond}
	if !spec.Rules.NeedsHeight {
		return harness.StartPool(t, config)
	}
	config.Height = height
	return sealPool(t, config)
}

// One miner is reloaded from algorithm to algorithm. Each has a primary pool behind a proxy,
// TLS and WebSocket, and a backup over TCP whose height is lower.
func TestErgoConfluxAndQuantusOverEveryTransportWithFailover(t *testing.T) {
	t.Parallel()
	var r reloadable
	var earlier *localpool.Pool
	for _, spec := range []*kernels.Spec{autolykos2.Autolykos2, octopus.Octopus, quantus.Quantus} {
		primary, backup := busyPool(t, spec, 1000), busyPool(t, spec, 7)
		front, breakFront := breakableFront(t, primary.Addr())
		settings := fmt.Sprintf(`"algo": %q, "user": %q, "threads": 1, "pools": [`+
			`{"url": "wss://localhost:1", "proxy": %q, "tls-fingerprint": %q}, {"url": %q}]`,
			spec.Name, worker, startSOCKS5(t, "localhost", front), primary.Fingerprint(), backup.Addr())
		if earlier == nil {
			r = mineFromFile(t, settings)
		} else {
			r.write(at(spec.Name, worker, earlier.Addr()))
			r.ask("reload", 1, "another algorithm")
			r.reload(settings, "changed: .*")
		}

		r.Until("shares at the primary", func() bool { return primary.Stats().Total.Accepted >= 20 })
		breakFront()
		r.Until("shares at the backup", func() bool { return backup.Stats().Total.Accepted >= 3 })
		wantNoBadShares(t, primary)
		wantNoBadShares(t, backup)
		earlier = backup
	}
	wantGoodRun(t, r.Miner, earlier)
}
