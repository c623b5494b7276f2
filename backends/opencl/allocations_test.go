package opencl

import (
	"testing"

	"github.com/lodeminer/lode/internal/rig/selftest/enginetest"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/ethash"
	"github.com/lodeminer/lode/kernels/sha256d"
)

func TestSearchAllocatesNothingPerBatch(t *testing.T) {
	for _, spec := range []*kernels.Spec{sha256d.SHA256d, ethash.Ethash} {
		enginetest.SearchAllocatesNothing(t, spec, testDevice(t))
	}
}
