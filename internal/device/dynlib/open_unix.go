//go:build unix

package dynlib

import (
	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

func open(name string) (uintptr, error) {
	return purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

func lookup(handle uintptr, symbol string) (uintptr, error) {
	return purego.Dlsym(handle, symbol)
}

// String copies a C string, which may be nil.
func String(text *byte) string { return unix.BytePtrToString(text) }
