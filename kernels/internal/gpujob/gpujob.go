// Package gpujob turns a Go struct into the words of a GPU kernel's struct Job.
package gpujob

import "unsafe"

// Words returns the memory of a struct that holds only uint32s and uint64s, alone or in arrays
// and structs. It has the fields of the C struct after Launch, under the same
// names in camel case, as kerneltest.Job checks.
func Words[Job any](job *Job) []uint32 {
	return unsafe.Slice((*uint32)(unsafe.Pointer(job)), unsafe.Sizeof(*job)/4)
}
