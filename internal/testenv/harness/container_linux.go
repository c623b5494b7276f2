package harness

import (
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/lodeminer/lode/internal/testenv"
)

// AsFirstProcess returns a function that makes a command the first process of a
// new PID namespace, as it would be in a container.
func AsFirstProcess(t testing.TB) func(*exec.Cmd) {
	t.Helper()
	prepare := func(cmd *exec.Cmd) {
		cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWPID}
		if os.Getuid() != 0 {
			cmd.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		}
	}
	trial := exec.Command("true")
	prepare(trial)
	if err := trial.Run(); err != nil {
		testenv.Missing(t, "the right to make a PID namespace")
	}
	return prepare
}
