package memory

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Map returns zeroed memory outside Go's heap, which takes up room only as it
// is written. Its values must hold no pointers, and it is gone after free.
func Map[T any](count int) (values []T, free func(), err error) {
	block, err := unix.Mmap(-1, 0, count*int(unsafe.Sizeof(values[0])), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return nil, nil, os.NewSyscallError("mmap", err)
	}
	values = unsafe.Slice((*T)(unsafe.Pointer(&block[0])), count)
	PreferHugePages(values)
	return values, func() { _ = unix.Munmap(block) }, nil
}

// PreferHugePages asks for values, which start on a page and are not yet
// written, to lie in huge pages. Random reads then seldom miss the TLB.
func PreferHugePages[T any](values []T) {
	block := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(values[0])))
	_ = unix.Madvise(block, unix.MADV_HUGEPAGE) // small pages are only slower
}
