package cpu_test

import (
	"testing"

	"github.com/lodeminer/lode/backends/cpu"
	"github.com/lodeminer/lode/internal/app/catalog"
	"github.com/lodeminer/lode/internal/rig/selftest/enginetest"
)

func TestSearchAllocatesNothingPerBatch(t *testing.T) {
	devices, err := cpu.Backend.Devices()
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"keccak", "deti", "ethash", "autolykos2", "octopus", "quantus"} {
		enginetest.SearchAllocatesNothing(t, catalog.Find(name), devices[0])
	}
}
