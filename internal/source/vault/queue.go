package vault

import (
	"context"
	"sync"
)

// queueSize is two seconds' coins on the fastest card, and few enough for a
// slow disk to write while the miner stops.
const queueSize = 32

// A queue moves writes off the devices' goroutines, because a sync can take a
// third of the time between a fast card's coins. It drops no task.
type queue struct {
	mu     sync.RWMutex
	tasks  chan func()
	closed bool
}

func newQueue() *queue { return &queue{tasks: make(chan func(), queueSize)} }

// do hands over a task, and blocks while the queue is full. Once the queue has
// stopped, it runs the task itself.
func (q *queue) do(task func()) {
	q.mu.RLock()
	defer q.mu.RUnlock()
	if q.closed {
		task()
		return
	}
	q.tasks <- task
}

// run runs tasks until ctx has ended and none is left.
func (q *queue) run(ctx context.Context) {
	context.AfterFunc(ctx, func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.closed = true
		close(q.tasks)
	})
	for task := range q.tasks {
		task()
	}
}
