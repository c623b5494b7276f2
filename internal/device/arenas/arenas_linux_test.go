package arenas

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"testing"

	"github.com/lodeminer/lode/internal/device/dynlib"
)

// With this variable set, the test binary only prints how many arenas its threads get.
const countVariable = "LODE_TEST_ARENAS"

func TestMain(m *testing.M) {
	if os.Getenv(countVariable) == "" {
		os.Exit(m.Run())
	}
	fmt.Print(countArenas())
}

func countArenas() int {
	var malloc func(size uintptr) uintptr
	libc, err := dynlib.Open("libc.so.6")
	if err != nil || libc.Bind(dynlib.Symbols{"malloc": &malloc}) != nil {
		return 0
	}
	const threads, arenaBytes = 32, 64 << 20 // an arena is aligned to its size
	blocks, arenas := make(chan uintptr), make(map[uintptr]bool)
	for range threads {
		go func() {
			runtime.LockOSThread()
			blocks <- malloc(4096)
			select {}
		}()
		arenas[<-blocks/arenaBytes] = true
	}
	return len(arenas)
}

func TestNewThreadsShareArenasUnlessTheOperatorSetsALimit(t *testing.T) {
	// With no limit, two processors have 16.
	for limit, want := range map[string]struct{ least, most int }{"": {1, 9}, "24": {17, 24}} {
		child := exec.Command(os.Args[0])
		child.Env = append(os.Environ(), countVariable+"=1", "MALLOC_ARENA_MAX="+limit)
		output, err := child.Output()
		if count, _ := strconv.Atoi(string(output)); count < want.least || count > want.most {
			t.Errorf("with MALLOC_ARENA_MAX=%s there are %q arenas; error %v", limit, output, err)
		}
	}
}
