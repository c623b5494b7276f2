// Package drivertest has the checks that the CUDA and OpenCL drivers share.
package drivertest

import (
	"cmp"
	"math"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/lodeminer/lode/internal/device/gpu"
	"github.com/lodeminer/lode/kernels/sha256d"
)

// The words of struct Results in launch.h.
const (
	enoughWord, foundWord, firstSlot = 0, 2, 3
	resultWords                      = 256
)

// LaunchesAllocateNothing fails the test if the Write, the Run and the Read of a
// search allocate, on any stream, once each has been called before.
func LaunchesAllocateNothing(t *testing.T, connect func() (gpu.Driver, error)) {
	t.Helper()
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("under the race detector, sync.Pool drops values at random")
	}
	driver, program, results := open(t, connect)

	// This is struct Launch, for one chunk in which every nonce that is wanted meets the limit.
	const nonces = 3
	job := []uint32{0, 0, 0, nonces, 1, math.MaxUint32, 0, 0}
	launch := gpu.Launch{Entry: "search", Blocks: 1, Job: job, Output: results}
	words := make([]uint32, resultWords)
	for stream := range gpu.Streams {
		allocations := testing.AllocsPerRun(20, func() {
			clear(words)
			words[enoughWord] = resultWords
			err := cmp.Or(driver.Write(results, 0, words[:firstSlot]), program.Run(stream, launch), driver.Read(results, 0, words))
			if err != nil || words[foundWord] != nonces {
				t.Fatalf("found %d solutions, want %d: %v", words[foundWord], nonces, err)
			}
		})
		if allocations != 0 {
			t.Errorf("a launch on stream %d allocates %v times", stream, allocations)
		}
	}
}

// open returns a driver with a kernel that any card can run, and a result buffer.
// All three are freed when the test ends.
func open(t *testing.T, connect func() (gpu.Driver, error)) (gpu.Driver, gpu.Program, gpu.Buffer) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	driver, err := connect()
	must(err)
	t.Cleanup(func() { must(driver.Close()) })

	program, err := driver.Load(sha256d.SHA256d.GPU[len(sha256d.SHA256d.GPU)-1])
	must(err)
	t.Cleanup(func() { must(program.Close()) })

	results, err := driver.Allocate(4 * resultWords)
	must(err)
	t.Cleanup(func() { must(driver.Free(results)) })
	return driver, program, results
}
