//go:build !linux

// Package sched sets where, and how eagerly, the system runs the process.
package sched

import "errors"

// SetAffinity works only on Linux.
func SetAffinity([]int) error { return errors.ErrUnsupported }

// SetPriority works only on Linux.
func SetPriority(int) error { return errors.ErrUnsupported }
