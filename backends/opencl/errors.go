package opencl

import (
	"fmt"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/device/gpu"
)

// A status is what a call returns, or the state of a command.
type status int32

const (
	success              status = 0 // also CL_COMPLETE
	deviceNotAvailable   status = -2
	compilerNotAvailable status = -3
	allocationFailure    status = -4
	outOfHostMemory      status = -6
	buildFailure         status = -11
	invalidBuildOptions  status = -43
	invalidWorkGroupSize status = -54
	invalidBufferSize    status = -61
	nvidiaIllegalAccess  status = -9999
)

// of returns the error, if any, of a call, with its class and its cure.
func (s status) of(call string) error {
	if s == success {
		return nil
	}
	err := s.plain(call)
	switch s {
	case allocationFailure, invalidBufferSize:
		return gpu.OutOfMemory(call)
	case deviceNotAvailable:
		return backends.Fault(backends.ErrBusy, err, gpu.CureBusy)
	case outOfHostMemory:
		return backends.Fault(nil, err, "Free some of the machine's memory, or give it swap space.")
	case nvidiaIllegalAccess: // CUDA's error 700, which NVIDIA's OpenCL is built on
		return backends.Fault(backends.ErrSticky, err, gpu.CureUnstable)
	case compilerNotAvailable:
		return backends.Fault(backends.ErrDriver, err, "Reinstall the card's OpenCL driver, with its compiler.")
	case buildFailure, invalidBuildOptions, invalidWorkGroupSize:
		return backends.Fault(backends.ErrUnfit, err, "Leave out --kernel, or upgrade the card's OpenCL driver.")
	}
	return backends.Fault(nil, err, gpu.CureUnstable)
}

// plain returns the error, if any, of a call, with no class.
func (s status) plain(call string) error {
	if s == success {
		return nil
	}
	return fmt.Errorf("%s: OpenCL error %d", call, s)
}
