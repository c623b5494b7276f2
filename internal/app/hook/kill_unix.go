//go:build unix

package hook

import (
	"os/exec"
	"syscall"
)

// killChildrenToo has a timeout end all that a script has started, so that
// commands which hang cannot pile up.
func killChildrenToo(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
