package hardware

import (
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/lodeminer/lode/internal/app/config"
)

func TestAMaskCountsOnlyTheProcessorsThatAreThere(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var before, after unix.CPUSet
	if err := unix.SchedGetaffinity(0, &before); err != nil {
		t.Fatal(err)
	}
	first := 0
	for !before.IsSet(first) {
		first++
	}
	const absent = 1023
	flags := config.DeviceFlags{Tuning: config.Tuning{CPUAffinity: config.Mask{Processors: []int{first, absent}}}}
	for _, flags.Threads = range []int{0, 256} {
		if threads, err := Threads(flags.Tuning), mixed.CheckFlags(flags); threads != 1 || err != nil {
			t.Errorf("-t %d gives %d threads, %v", flags.Threads, threads, err)
		}
	}
	flags.CPUAffinity.Processors = []int{absent}
	if err := mixed.CheckFlags(flags); err == nil || !strings.Contains(err.Error(), "names no processor") {
		t.Errorf("got %v", err)
	}
	if err := unix.SchedGetaffinity(0, &after); err != nil || after != before {
		t.Errorf("the thread's affinity has changed: %v", err)
	}
}
