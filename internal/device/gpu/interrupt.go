package gpu

import (
	"context"
	"sync"
)

// An interrupter stops a lane's launch when the search's context ends. This is
// what lets launches be long, so that the host sleeps, and new jobs still start at
// once. It watches one context for all the launches of a job, so that a launch
// allocates nothing.
type interrupter struct {
	stopLaunch func() error

	mu       sync.Mutex
	watched  <-chan struct{} // the Done channel of the context
	unwatch  func() bool     // nil if no context is watched
	inFlight bool
	err      error // of stopping the launch in flight
}

// begin is called before a launch. It reports false if ctx has already ended.
func (i *interrupter) begin(ctx context.Context) bool {
	if done := ctx.Done(); done != i.watched {
		i.forget()
		i.watch(ctx)
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	i.inFlight, i.err = ctx.Err() == nil, nil
	return i.inFlight
}

// end is called after the launch. Once it has returned, no late stop can hit the next.
func (i *interrupter) end() error {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.inFlight = false
	return i.err
}

func (i *interrupter) watch(ctx context.Context) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.watched = ctx.Done()
	i.unwatch = context.AfterFunc(ctx, func() {
		i.mu.Lock()
		defer i.mu.Unlock()
		if i.inFlight && i.watched == ctx.Done() {
			i.err = i.stopLaunch()
		}
	})
}

// forget stops watching, so that a context which never ends holds nothing of the lane.
func (i *interrupter) forget() {
	if i.unwatch != nil {
		i.unwatch()
	}
}
