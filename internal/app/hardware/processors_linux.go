package hardware

import (
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sys/unix"
)

// usable returns those of some processors that the process may run on. It tries
// them on one thread, since only the kernel knows what a container allows.
func usable(processors []int) ([]int, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var before, asked, given unix.CPUSet
	if err := unix.SchedGetaffinity(0, &before); err != nil {
		return nil, err
	}
	for _, processor := range processors {
		asked.Set(processor)
	}
	if err := unix.SchedSetaffinity(0, &asked); errors.Is(err, unix.EINVAL) {
		return nil, errors.New("it names no processor that lode may use here; each bit is one, so 0x3 is the first two")
	} else if err != nil {
		return nil, err
	}
	err := errors.Join(unix.SchedGetaffinity(0, &given), unix.SchedSetaffinity(0, &before))
	return slices.DeleteFunc(slices.Clone(processors), func(processor int) bool { return !given.IsSet(processor) }), err
}
