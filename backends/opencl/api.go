package opencl

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/lodeminer/lode/internal/device/dynlib"
	"github.com/lodeminer/lode/internal/device/gpu"
)

type (
	platform uintptr
	device   uintptr
	context  uintptr
	queue    uintptr
	program  uintptr
	entry    uintptr
	event    uintptr
	status   int32
	query    uint32
)

// cl is the part of OpenCL 1.2 that lode uses.
var cl struct {
	getPlatformIDs          func(room uint32, _ *platform, count *uint32) status
	getDeviceIDs            func(_ platform, types uint64, room uint32, _ *device, count *uint32) status
	getDeviceInfo           func(_ device, _ query, room uintptr, value unsafe.Pointer, size *uintptr) status
	createContext           func(properties uintptr, count uint32, _ *device, notify, data uintptr, _ *status) context
	createCommandQueue      func(_ context, _ device, properties uint64, _ *status) queue
	createProgramWithSource func(_ context, count uint32, texts **byte, lengths *uintptr, _ *status) program
	buildProgram            func(_ program, count uint32, _ *device, options string, notify, data uintptr) status
	getProgramBuildInfo     func(_ program, _ device, _ query, room uintptr, value *byte, size *uintptr) status
	createKernel            func(_ program, name string, _ *status) entry
	setKernelArg            func(_ entry, index uint32, size uintptr, value unsafe.Pointer) status
	createBuffer            func(_ context, flags uint64, size uintptr, host *uint32, _ *status) gpu.Buffer
	enqueueWriteBuffer      transfer
	enqueueReadBuffer       transfer
	enqueueNDRangeKernel    func(_ queue, _ entry, dimensions uint32, offset, global, local *uintptr, waits uint32, _, _ *event) status
	flush                   func(queue) status
	getEventInfo            func(_ event, _ query, room uintptr, value *status, size *uintptr) status
	releaseEvent            func(event) status
	releaseMemObject        func(gpu.Buffer) status
	releaseKernel           func(entry) status
	releaseProgram          func(program) status
	releaseCommandQueue     func(queue) status
	releaseContext          func(context) status
}

type transfer func(_ queue, _ gpu.Buffer, blocking uint32, offset, size uintptr, host *uint32, waits uint32, _, _ *event) status

var initialize = sync.OnceValue(func() error {
	name := "libOpenCL.so.1"
	if runtime.GOOS == "windows" {
		name = "OpenCL.dll"
	}
	library, err := dynlib.Open(name)
	if err != nil {
		return err
	}
	return library.Bind(dynlib.Symbols{
		"clGetPlatformIDs":          &cl.getPlatformIDs,
		"clGetDeviceIDs":            &cl.getDeviceIDs,
		"clGetDeviceInfo":           &cl.getDeviceInfo,
		"clCreateContext":           &cl.createContext,
		"clCreateCommandQueue":      &cl.createCommandQueue,
		"clCreateProgramWithSource": &cl.createProgramWithSource,
		"clBuildProgram":            &cl.buildProgram,
		"clGetProgramBuildInfo":     &cl.getProgramBuildInfo,
		"clCreateKernel":            &cl.createKernel,
		"clSetKernelArg":            &cl.setKernelArg,
		"clCreateBuffer":            &cl.createBuffer,
		"clEnqueueWriteBuffer":      &cl.enqueueWriteBuffer,
		"clEnqueueReadBuffer":       &cl.enqueueReadBuffer,
		"clEnqueueNDRangeKernel":    &cl.enqueueNDRangeKernel,
		"clFlush":                   &cl.flush,
		"clGetEventInfo":            &cl.getEventInfo,
		"clReleaseEvent":            &cl.releaseEvent,
		"clReleaseMemObject":        &cl.releaseMemObject,
		"clReleaseKernel":           &cl.releaseKernel,
		"clReleaseProgram":          &cl.releaseProgram,
		"clReleaseCommandQueue":     &cl.releaseCommandQueue,
		"clReleaseContext":          &cl.releaseContext,
	})
})

// of returns the error, if any, of a call.
func (s status) of(call string) error {
	const success, allocationFailure, invalidBufferSize = 0, -4, -61
	switch s {
	case success:
		return nil
	case allocationFailure, invalidBufferSize:
		return fmt.Errorf("%s: %w", call, gpu.ErrOutOfMemory)
	}
	return fmt.Errorf("%s: OpenCL error %d", call, s)
}

// ask returns a fact about a device, or zero if the device does not know it.
func ask[Value any](d device, q query) (value Value) {
	cl.getDeviceInfo(d, q, unsafe.Sizeof(value), unsafe.Pointer(&value), nil)
	return value
}

func askText(d device, q query) string {
	text := ask[[256]byte](d, q)
	return dynlib.String(&text[0])
}
