//go:build interop

package e2e

import (
	"fmt"
	"net"
	"path/filepath"
	"testing"

	"github.com/lodeminer/lode/internal/testenv/harness"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/progpow"
)

// The pool checks each share with native code of its own, which npm compiles.
func TestFoundationAcceptsSharesAcrossPeriodsAndAnEpoch(t *testing.T) {
	launcher := filepath.Join(install(t, "foundation", "npm", "run", "setup"), "launch.js")
	for _, spec := range []*kernels.Spec{progpow.KawPow, progpow.FiroPoW} {
		t.Run(spec.Name, func(t *testing.T) {
			second, _ := spec.Rules.Epochs.Start(1)
			first, last := second-4, second+3
			addr := harness.FreeAddr(t)
			_, port, _ := net.SplitHostPort(addr)
			p := npmPool{harness.Start(t, "node", launcher, spec.Name, port, fmt.Sprint(difficultyFor(spec, 64)), fmt.Sprint(first)), addr}
			p.Await("pool: ready")

			m := mineAt(t, spec, p.url)
			for height := first; height <= last; height++ {
				p.Await(fmt.Sprintf("pool: accepted at %d\n", height))
			}
			if wantNoWaste(t, p.settle(t, m)); p.count("refused") > 0 {
				t.Error("the pool refused a share")
			}
			t.Logf("%d shares were accepted, and %d stale", p.count("accepted"), p.count("stale"))
		})
	}
}
