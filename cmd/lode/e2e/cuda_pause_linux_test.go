//go:build interop

package e2e

import (
	"testing"

	"github.com/lodeminer/lode/internal/testenv/fakecuda"
)

// This takes a minute, and so is not among the quick tests.
func TestALongPauseGivesTheCardBack(t *testing.T) {
	r := newCUDARig(t, fakecuda.Driver580, fakecuda.RTX3070)
	m := r.mine()
	awaitSharesOf(m, 0)
	control(t, m, "pause")
	m.Until("the card's memory to be free", func() bool { return r.Used(0) == 0 })
	control(t, m, "resume")
	awaitSharesOf(m, 0)
	awaitHealthy(m)
	wantGoodRun(t, m, r.pool)
}
