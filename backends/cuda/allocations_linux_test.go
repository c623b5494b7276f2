//go:build !gorgonia

package cuda

import (
	"testing"

	"github.com/lodeminer/lode/internal/app/catalog"
	"github.com/lodeminer/lode/internal/rig/selftest/enginetest"
	"github.com/lodeminer/lode/internal/testenv/fakecuda"
	"github.com/lodeminer/lode/kernels/sha256d"
)

func TestSearchAllocatesNothingPerBatch(t *testing.T) {
	t.Run("stand-in", func(t *testing.T) {
		newRig(t, fakecuda.Driver580, fakecuda.RTX3070)
		enginetest.SearchAllocatesNothing(t, sha256d.SHA256d, listCards(t)[0])
	})
	t.Run("card", func(t *testing.T) {
		cards, err := Backend.Devices()
		if err != nil {
			t.Skip(err)
		}
		for _, spec := range catalog.Algorithms {
			enginetest.SearchAllocatesNothing(t, spec, cards[0])
		}
	})
}
