package process

import (
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
	"time"
)

// With this variable set to one of the endings, the test binary ends that way.
const endingVariable = "LODE_TEST_ENDING"

const crashCode = 3

var sink []byte

// endings are ways for main to end. Those that crash have what the runtime prints.
var endings = map[string]struct {
	main   func() int
	code   int
	prints string
}{
	"done":         {main: func() int { return 0 }},
	"bad settings": {main: func() int { return 2 }, code: 2},
	"no pool":      {main: func() int { return 4 }, code: 4},
	"panic":        {main: func() int { panic("on purpose") }, prints: "panic: on purpose"},
	"nil pointer on another goroutine": {prints: "nil pointer", main: func() int {
		go (*sync.Mutex)(nil).Lock()
		time.Sleep(time.Minute)
		return 0
	}},
	"fatal error": {prints: "unlock of unlocked mutex", main: func() int {
		new(sync.Mutex).Unlock()
		return 0
	}},
	"stack overflow": {prints: "stack overflow", main: func() int {
		debug.SetMaxStack(1 << 20)
		return recurse()
	}},
	"failed allocation": {prints: "runtime.mallocgc", main: func() int {
		sink = make([]byte, 1<<47) // more than the address space
		return len(sink)
	}},
}

func recurse() int { return recurse() + 1 } //nolint:staticcheck // it is meant to overflow the stack

func TestMain(m *testing.M) {
	switch name := os.Getenv(endingVariable); name {
	case "":
		os.Exit(m.Run())
	case "orphan":
		os.Exit(Run(crashCode, leaveOrphan))
	default:
		os.Exit(Run(crashCode, endings[name].main))
	}
}

// leaveOrphan does what a hook may, and returns 0 once the orphan has been reaped.
func leaveOrphan() int {
	pid, err := exec.Command("sh", "-c", "sleep 0.1 & echo $!").Output()
	for deadline := time.Now().Add(10 * time.Second); err == nil && time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if exec.Command("sh", "-c", "kill -0 "+string(pid)).Run() != nil { // a zombie still takes signals
			return 0
		}
	}
	return 1
}

func TestNoCrashExitsWith2(t *testing.T) {
	checkEndings(t, func(*exec.Cmd) {})
}

// checkEndings runs each ending in a process that prepare may change.
func checkEndings(t *testing.T, prepare func(*exec.Cmd)) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for name, ending := range endings {
		t.Run(name, func(t *testing.T) {
			cmd := exec.Command(self)
			cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), endingVariable+"="+name, "GOTRACEBACK=", "GORACE=atexit_sleep_ms=0")
			prepare(cmd)
			output, err := cmd.CombinedOutput()
			if cmd.ProcessState == nil {
				t.Fatal(err)
			}
			code := cmd.ProcessState.ExitCode() // -1 after a signal
			crashed := code == -1 || code == crashCode
			if ending.prints == "" && code != ending.code || ending.prints != "" && !crashed || !strings.Contains(string(output), ending.prints) {
				t.Errorf("%v, after:\n%.500s", cmd.ProcessState, output)
			}
			if strings.Contains(cmd.ProcessState.String(), "core dumped") {
				t.Error("it dumped core")
			}
		})
	}
}
