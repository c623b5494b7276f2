package hook

import (
	"os"
	"os/exec"
	"strconv"
)

// killChildrenToo has a timeout end the script's tree of processes, so that
// commands which hang do not pile up.
func killChildrenToo(cmd *exec.Cmd) {
	cmd.Cancel = func() error { return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() }
}

// passToChildren does nothing, since exec cannot pass extra files on Windows.
func passToChildren(*exec.Cmd, *os.File) {}
