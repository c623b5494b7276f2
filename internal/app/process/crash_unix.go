//go:build unix

package process

import (
	"os"
	"os/exec"
	"syscall"
)

// canAbort reports whether SIGABRT can end this process. The kernel keeps it
// from the first process of a container, and the runtime then exits with 2.
func canAbort() bool { return os.Getpid() != 1 }

// disableCoreDumps keeps an abort from writing gigabytes of dataset to the disk,
// unless GOTRACEBACK=crash asks for that. The limit is 1 where it can be,
// because Linux disregards 0 when it pipes dumps to a program.
func disableCoreDumps() {
	var limit syscall.Rlimit
	if os.Getenv("GOTRACEBACK") != "crash" && syscall.Getrlimit(syscall.RLIMIT_CORE, &limit) == nil {
		limit.Cur = min(1, limit.Max)
		_ = syscall.Setrlimit(syscall.RLIMIT_CORE, &limit) // any value up to Max is allowed
	}
}

// startTied starts a child that ends when this process does, as every process of
// a container ends with the first.
func startTied(child *exec.Cmd) error { return child.Start() }
