package cuda

import (
	"errors"
	"fmt"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/device/gpu"
)

// A result is a CUresult.
type result int32

const (
	success              result = 0
	outOfMemory          result = 2
	stubLibrary          result = 34
	deviceUnavailable    result = 46
	noDevice             result = 100
	invalidImage         result = 200
	noBinaryForGPU       result = 209
	uncorrectableECC     result = 214
	invalidPTX           result = 218
	compilerNotFound     result = 221
	unsupportedPTX       result = 222
	compilationDisabled  result = 223
	containedFault       result = 226
	illegalAddress       result = 700
	launchOutOfResources result = 701
	launchTimeout        result = 702
	assertionFailed      result = 710
	hardwareStackError   result = 714
	illegalInstruction   result = 715
	misalignedAddress    result = 716
	invalidAddressSpace  result = 717
	invalidPC            result = 718
	launchFailed         result = 719
	tensorMemoryLeak     result = 721
	driverMismatch       result = 803
	compatNotSupported   result = 804
	mpsClientTerminated  result = 810
	externalDevice       result = 911
)

const (
	cureReinstall = "Reboot. If that does not help, reinstall NVIDIA's driver, and check it with nvidia-smi."
	cureMismatch  = "Reboot: the driver's library and its kernel module differ in version, as they do after an upgrade."
	cureUpgrade   = "Upgrade NVIDIA's driver."
)

// errNoLibrary marks a machine on which no driver is installed.
var errNoLibrary = errors.New("no driver")

// A callError is a call that did not succeed, as both bindings return it.
type callError struct {
	call, name string
	result     result
}

func (e *callError) Error() string { return fmt.Sprintf("%s: %s (%d)", e.call, e.name, e.result) }

// classify gives the error of a call on a card its class and its cure.
func classify(err error) error {
	failed, ok := errors.AsType[*callError](err)
	if !ok {
		return err
	}
	switch failed.result {
	case outOfMemory:
		return gpu.OutOfMemory(failed.call)
	case deviceUnavailable: // the card is in exclusive mode
		return backends.Fault(backends.ErrBusy, err, gpu.CureBusy)

	// After these, CUDA fails every call until the process is restarted.
	case launchTimeout:
		return backends.Fault(backends.ErrSticky, err, "Lower or remove --intensity if the card drives a display, and otherwise lower its overclock.")
	case illegalAddress, hardwareStackError, illegalInstruction, misalignedAddress, invalidAddressSpace, invalidPC, launchFailed,
		assertionFailed, uncorrectableECC, containedFault, tensorMemoryLeak, mpsClientTerminated, externalDevice:
		return backends.Fault(backends.ErrSticky, err, gpu.CureUnstable)

	case unsupportedPTX, invalidPTX, invalidImage, noBinaryForGPU, launchOutOfResources:
		return backends.Fault(backends.ErrUnfit, err, "Leave out --kernel, or upgrade NVIDIA's driver. A card before compute capability 6.0 needs --backend opencl.")
	case compilerNotFound, compilationDisabled:
		return backends.Fault(backends.ErrDriver, err, "Install the driver's PTX compiler, libnvidia-ptxjitcompiler, and unset CUDA_DISABLE_PTX_JIT.")
	case driverMismatch, compatNotSupported:
		return backends.Fault(backends.ErrDriver, err, cureMismatch)
	}
	return backends.Fault(nil, err, gpu.CureUnstable)
}

// classifyStart tells a machine with no driver or no card, which is no fault,
// from one whose driver does not start.
func classifyStart(err error) error {
	failed, isCall := errors.AsType[*callError](err)
	cure := cureReinstall
	switch {
	case errors.Is(err, errNoLibrary), isCall && (failed.result == noDevice || failed.result == stubLibrary):
		return fmt.Errorf("no NVIDIA card is usable (%w): install NVIDIA's driver, and check it with nvidia-smi", err)
	case !isCall: // the library lacks a function
		cure = cureUpgrade
	case failed.result == driverMismatch, failed.result == compatNotSupported:
		cure = cureMismatch
	}
	return backends.Fault(backends.ErrDriver, fmt.Errorf("NVIDIA's driver does not start: %w", err), cure)
}
