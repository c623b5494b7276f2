package miner

import (
	"context"
	"sync"
	"time"
)

// spawn runs each function on a goroutine, and returns a channel that is closed
// when all have returned.
func spawn(functions ...func()) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		var running sync.WaitGroup
		for _, function := range functions {
			running.Go(function)
		}
		running.Wait()
	}()
	return done
}

// await reports whether done was closed before the time ran out.
func await(done <-chan struct{}, limit time.Duration) bool {
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}

// A scope is a context that lasts until something changes.
type scope struct {
	context.Context
	end context.CancelFunc
}

func newScope() scope {
	ctx, end := context.WithCancel(context.Background())
	return scope{ctx, end}
}

// mergeContexts returns a context that ends with first, at once, or soon after second.
func mergeContexts(first, second context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(first)
	detach := context.AfterFunc(second, cancel)
	return ctx, func() { detach(); cancel() }
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}
