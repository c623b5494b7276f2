//go:build unix

package connlimit

import (
	"math"
	"syscall"
)

// maxDescriptors returns what ulimit -n allows.
func maxDescriptors() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxInt32
	}
	return int(min(limit.Cur, math.MaxInt32))
}
