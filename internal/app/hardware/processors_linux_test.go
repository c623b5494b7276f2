package hardware

import (
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/lodeminer/lode/internal/app/settings"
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
	mask := settings.Mask{Processors: []int{first, absent}}
	for _, asked := range []int{0, 256} {
		if threads, err := Threads(settings.Tuning{Threads: asked}, mask), CheckAffinity(mask); threads != 1 || err != nil {
			t.Errorf("-t %d gives %d threads, %v", asked, threads, err)
		}
	}
	if err := CheckAffinity(settings.Mask{Processors: []int{absent}}); err == nil || !strings.Contains(err.Error(), "names no processor") {
		t.Errorf("got %v", err)
	}
	if err := unix.SchedGetaffinity(0, &after); err != nil || after != before {
		t.Errorf("the thread's affinity has changed: %v", err)
	}
}
