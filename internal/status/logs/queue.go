package logs

import (
	"io"
	"log/slog"
	"sync"
)

// How many bytes may wait for a slow output. Errors have room of their own: one
// may be the only copy of a coin.
const (
	maxQueued           = 1 << 20
	maxQueuedWithErrors = 16 << 20
)

// A queue holds lines on their way out, and drops those it has no room for.
type queue struct {
	filled chan struct{}

	mu      sync.Mutex
	lines   []byte
	dropped int
}

func newQueue() *queue { return &queue{filled: make(chan struct{}, 1)} }

// admit reports whether there is room for a line, or else counts it as dropped.
func (q *queue) admit(level slog.Level) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	room := len(q.lines) < maxQueued || level >= slog.LevelError && len(q.lines) < maxQueuedWithErrors
	if !room {
		q.dropped++
	}
	return room
}

// Write takes one whole line. It neither blocks nor fails.
func (q *queue) Write(line []byte) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.lines = append(q.lines, line...)
	select {
	case q.filled <- struct{}{}:
	default:
	}
	return len(line), nil
}

// drain writes out what is queued, and returns how many lines were dropped
// after it.
func (q *queue) drain(out io.Writer) int {
	q.mu.Lock()
	lines, dropped := q.lines, q.dropped
	q.lines, q.dropped = nil, 0
	q.mu.Unlock()
	if len(lines) > 0 {
		_, _ = out.Write(lines) // there is nowhere to report a failure
	}
	return dropped
}
