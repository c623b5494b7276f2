//go:build !linux && !windows

package memory

import "errors"

// Available fails, since lode does not know how to ask this system.
func Available() (uint64, error) { return 0, errors.ErrUnsupported }

// Map fails likewise.
func Map[T any](int) (values []T, free func(), err error) { return nil, nil, errors.ErrUnsupported }

// PreferHugePages does nothing.
func PreferHugePages[T any]([]T) {}
