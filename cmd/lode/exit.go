package main

import (
	"errors"

	"github.com/lodeminer/lode/backends"
)

// The exit codes, which supervisors rely on.
const (
	exitDone    = 0
	exitFailed  = 1 // a check found a fault, or coins or blocks could not be stored
	exitConfig  = 2 // fix the command line or the config: a restart will not help
	exitRestart = 3 // a fresh process may do better: a device or its driver has failed
	exitNoPool  = 4 // --retries ran out
)

// An exitError ends the program with a code. Any other error, but for a
// driver's, is taken to be one of configuration.
type exitError struct {
	code  int
	cause error // It is nil if the cause has already been reported.
}

func (e exitError) Error() string { return e.cause.Error() }

// failed marks an error, if there is one, as the finding of a check.
func failed(err error) error {
	if err == nil {
		return nil
	}
	return exitError{exitFailed, err}
}

// exitCode returns the exit code for an error, and whether no message is left to print.
func exitCode(err error) (code int, said bool) {
	if err == nil {
		return exitDone, true
	}
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code, exit.cause == nil
	}
	if errors.Is(err, backends.ErrDriver) {
		return exitRestart, false
	}
	return exitConfig, false
}
