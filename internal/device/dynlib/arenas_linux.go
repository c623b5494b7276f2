package dynlib

import "os"

// LimitArenas has the threads that start from now on share the arenas that
// glibc's malloc already has. A goroutine calls a driver from any thread, and
// with an arena for each, every one keeps some megabytes of what opening a card
// has freed. An operator's own MALLOC_ARENA_MAX is left to stand.
//
// Call it first in main. It has no effect once there are more than eight arenas,
// as there may be by then on a host with dozens of processors.
func LimitArenas() {
	if os.Getenv("MALLOC_ARENA_MAX") != "" {
		return
	}
	const arenaMax = -8 // M_ARENA_MAX
	var mallopt func(parameter, value int32) int32
	if libc, err := Open("libc.so.6"); err == nil && libc.Bind(Symbols{"mallopt": &mallopt}) == nil {
		mallopt(arenaMax, 1)
	}
}
