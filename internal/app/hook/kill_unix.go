//go:build unix

package hook

import (
	"os"
	"os/exec"
	"syscall"
)

// killChildrenToo has a timeout end the script's whole process group, so that
// commands which hang do not pile up.
func killChildrenToo(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}

// passToChildren gives the program a pipe as descriptor 3, which its commands
// inherit even if their output is redirected.
func passToChildren(cmd *exec.Cmd, pipe *os.File) { cmd.ExtraFiles = []*os.File{pipe} }
