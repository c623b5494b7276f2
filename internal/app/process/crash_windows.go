package process

import (
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// canAbort is false: on Windows, the runtime gives 2 even as the exception code
// of an abort.
func canAbort() bool { return false }

func disableCoreDumps() {}

// startTied starts a child that ends when this process does, even by force. Both
// are in a job, which the system ends when this process's handle to it closes.
func startTied(child *exec.Cmd) error {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	if err := windows.AssignProcessToJobObject(job, windows.CurrentProcess()); err != nil {
		return err
	}
	return child.Start()
}

// waitFor returns a child's exit code.
func waitFor(child *exec.Cmd) int {
	_ = child.Wait() // its error is the code
	return child.ProcessState.ExitCode()
}
