package dynlib

import (
	"os"
	"runtime"
	"sync"
	"testing"
)

func TestMain(m *testing.M) {
	LimitArenas()
	os.Exit(m.Run())
}

func TestNewThreadsShareArenas(t *testing.T) {
	var malloc func(size uintptr) uintptr
	libc, err := Open("libc.so.6")
	if err != nil {
		t.Fatal(err)
	}
	if err := libc.Bind(Symbols{"malloc": &malloc}); err != nil {
		t.Fatal(err)
	}

	const threads, arenaBytes = 32, 64 << 20 // an arena is aligned to its size
	blocks, done := make(chan uintptr), make(chan struct{})
	var running sync.WaitGroup
	for range threads {
		running.Go(func() {
			runtime.LockOSThread()
			blocks <- malloc(4096)
			<-done
		})
	}
	arenas := make(map[uintptr]bool)
	for range threads {
		arenas[<-blocks/arenaBytes] = true
	}
	close(done)
	running.Wait()
	if len(arenas) > 9 { // with no limit, two processors have 16
		t.Errorf("%d threads have %d arenas", threads, len(arenas))
	}
}
