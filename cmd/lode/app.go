package main

import (
	"context"
	"time"

	"github.com/lodeminer/lode/internal/app/config"
	"github.com/lodeminer/lode/internal/app/process"
	"github.com/lodeminer/lode/internal/status"
)

// An app is what every command is given.
type app struct {
	*config.Invocation
	args, environ []string // as the process got them
	// problems are the process's own, and those of devices that it could not find.
	// They count in the rig's health.
	problems *status.Problems
}

// untilSignal returns a context that ends when the process is told to stop.
func untilSignal() (context.Context, context.CancelFunc) {
	return process.UntilStopped(context.Background())
}

// withTimeLimit returns a context that also ends at a limit, unless that is 0.
func withTimeLimit(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, limit)
}
