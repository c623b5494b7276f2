//go:build !gorgonia

package cuda

import (
	"testing"

	"github.com/lodeminer/lode/internal/testenv/drivertest"
	"github.com/lodeminer/lode/internal/testenv/fakecuda"
)

func TestLaunchesAllocateNothing(t *testing.T) {
	t.Run("stand-in", func(t *testing.T) {
		newRig(t, fakecuda.Driver580, fakecuda.RTX3070)
		listCards(t) // This starts the driver.
		drivertest.LaunchesAllocateNothing(t, describe(0).Connect)
	})
	t.Run("card", func(t *testing.T) {
		if _, err := Backend.Devices(); err != nil {
			t.Skip(err)
		}
		drivertest.LaunchesAllocateNothing(t, describe(0).Connect)
	})
}
