package memory

import (
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

var globalMemoryStatusEx = windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx")

// Available returns how much more this process can use without the machine swapping.
func Available() (uint64, error) {
	var status struct { // MEMORYSTATUSEX
		length, _   uint32
		_, physical uint64
		_           [5]uint64
	}
	status.length = uint32(unsafe.Sizeof(status))
	if ok, _, err := globalMemoryStatusEx.Call(uintptr(unsafe.Pointer(&status))); ok == 0 {
		return 0, os.NewSyscallError(globalMemoryStatusEx.Name, err)
	}
	return status.physical, nil
}

// Map returns zeroed memory outside Go's heap, which takes up room only as it
// is written. Its values must hold no pointers, and it is gone after free.
func Map[T any](count int) (values []T, free func(), err error) {
	address, err := windows.VirtualAlloc(0, uintptr(count)*unsafe.Sizeof(values[0]), windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		return nil, nil, os.NewSyscallError("VirtualAlloc", err)
	}
	values = unsafe.Slice((*T)(unsafe.Add(nil, address)), count)
	return values, func() { _ = windows.VirtualFree(address, 0, windows.MEM_RELEASE) }, nil
}

// PreferHugePages does nothing, since Windows keeps them for privileged programs.
func PreferHugePages[T any]([]T) {}
