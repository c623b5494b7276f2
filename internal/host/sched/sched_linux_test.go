package sched

import (
	"fmt"
	"testing"

	"golang.org/x/sys/unix"
)

func TestSettingsReachEveryThread(t *testing.T) {
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		t.Fatal(err)
	}
	first := 0
	for !allowed.IsSet(first) {
		first++
	}
	if err := SetAffinity([]int{first}); err != nil {
		t.Fatal(err)
	}
	if err := SetPriority(0); err != nil {
		t.Fatal(err)
	}
	err := eachThread(func(id int) error {
		var set unix.CPUSet
		if err := unix.SchedGetaffinity(id, &set); err != nil {
			return err
		}
		// The system call gives 20 less the nice value.
		if priority, err := unix.Getpriority(unix.PRIO_PROCESS, id); err != nil || priority != 1 || set.Count() != 1 {
			return fmt.Errorf("thread %d has priority %d on %d processors: %w", id, priority, set.Count(), err)
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}
