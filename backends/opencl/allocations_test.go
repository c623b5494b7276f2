package opencl

import (
	"testing"

	"github.com/lodeminer/lode/internal/testenv/drivertest"
)

func TestLaunchesAllocateNothing(t *testing.T) {
	drivertest.LaunchesAllocateNothing(t, testDevice(t).Connect)
}
