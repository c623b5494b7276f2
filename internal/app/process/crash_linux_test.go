package process

import (
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/lodeminer/lode/internal/testenv/harness"
)

func TestNoCrashExitsWith2InAContainer(t *testing.T) {
	checkEndings(t, harness.AsFirstProcess(t))
}

func TestNoCrashDumpsCore(t *testing.T) {
	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_CORE, &usual); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{Cur: usual.Max, Max: usual.Max}); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Setrlimit(syscall.RLIMIT_CORE, &usual) }()
	checkEndings(t, func(*exec.Cmd) {})
}

func TestOrphansAreReapedInAContainer(t *testing.T) {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), endingVariable+"=orphan")
	harness.AsFirstProcess(t)(cmd)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v, after: %s", err, output)
	}
}
