package miner

import (
	"context"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"
)

// watchTick is the watchdog's resolution. It counts ticks instead of reading
// the clock, so a process that was suspended does not wake up to false hangs.
const watchTick = time.Second

// A task is work that calls into a device, and so may hang or panic.
type task struct {
	name    string        // as in "hung while ..."
	timeout time.Duration // how long it may go without a beat
	run     func(ctx context.Context, h *heartbeat) error
}

// A heartbeat is a task's sign of life. A task starts with a beat.
type heartbeat struct{ age atomic.Int64 }

func (h *heartbeat) beat() { h.age.Store(0) }

// suspend lets the task take any time until its next beat.
func (h *heartbeat) suspend() { h.age.Store(math.MinInt64) }

// watch runs tasks, each on a goroutine that calls counts, until all are done or
// one fails or hangs. It then cancels the rest, and does not wait for them.
func watch(ctx context.Context, calls *sync.WaitGroup, tasks ...task) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type outcome struct {
		heartbeat *heartbeat
		err       error
	}
	outcomes := make(chan outcome, len(tasks))
	running := make(map[*heartbeat]task)
	for _, t := range tasks {
		h := new(heartbeat)
		running[h] = t
		calls.Go(func() { outcomes <- outcome{h, t.attempt(ctx, h)} })
	}

	ticks := time.NewTicker(watchTick)
	defer ticks.Stop()
	for len(running) > 0 {
		select {
		case done := <-outcomes:
			if done.err != nil {
				return done.err
			}
			delete(running, done.heartbeat)
		case <-ticks.C:
			for h, t := range running {
				if time.Duration(h.age.Add(int64(watchTick))) > t.timeout {
					return fmt.Errorf("hung for %v while %s", t.timeout, t.name)
				}
			}
		}
	}
	return nil
}

func (t task) attempt(ctx context.Context, h *heartbeat) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panicked while %s: %v", t.name, cause)
		}
	}()
	if err := t.run(ctx, h); err != nil {
		return fmt.Errorf("%s: %w", t.name, err)
	}
	return nil
}
