//go:build !linux

package dynlib

// LimitArenas does nothing, since only glibc has the need.
func LimitArenas() {}
