// Package sched sets where, and how eagerly, the system runs the process.
package sched

import (
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// SetAffinity confines the process to some processors.
func SetAffinity(processors []int) error {
	var set unix.CPUSet
	for _, processor := range processors {
		set.Set(processor)
	}
	return eachThread(func(id int) error { return unix.SchedSetaffinity(id, &set) })
}

// SetPriority takes one of cpuminer's levels: 0 is idle, 2 normal, 5 the highest.
func SetPriority(level int) error {
	nice := [...]int{19, 5, 0, -5, -10, -15}[level]
	return eachThread(func(id int) error { return unix.Setpriority(unix.PRIO_PROCESS, id, nice) })
}

// eachThread applies a setting that Linux keeps by thread. New threads inherit
// it, so the work is done when a pass meets none that is new.
func eachThread(apply func(id int) error) error {
	done := map[int]bool{}
	for before := -1; len(done) > before; {
		before = len(done)
		threads, err := os.ReadDir("/proc/self/task")
		if err != nil {
			return err
		}
		for _, thread := range threads {
			id, _ := strconv.Atoi(thread.Name())
			if err := apply(id); err != nil && !errors.Is(err, unix.ESRCH) {
				return err
			}
			done[id] = true
		}
	}
	return nil
}
