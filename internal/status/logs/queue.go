package logs

import (
	"log/slog"
	"slices"
	"sync"
)

// How many bytes may wait for an output. Errors and the summary have more room:
// an error may be the only copy of a coin.
const (
	maxQueued       = 1 << 20
	maxQueuedUrgent = 16 << 20
)

// A queue holds the lines that an output has not taken yet, and drops those it
// has no room for. It has one reader.
type queue struct {
	filled chan struct{} // signalled when a line is added

	mu      sync.Mutex
	lines   [][]byte
	size    int // in bytes
	dropped int
}

func newQueue() *queue { return &queue{filled: make(chan struct{}, 1)} }

// admit reports whether there is room for a line, or else counts it as dropped.
func (q *queue) admit(level slog.Level) bool {
	limit := maxQueued
	if level >= slog.LevelError || level == LevelSummary {
		limit = maxQueuedUrgent
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.size >= limit {
		q.dropped++
	}
	return q.size < limit
}

// Write adds one whole line. It neither blocks nor fails.
func (q *queue) Write(line []byte) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.lines = append(q.lines, slices.Clone(line))
	q.size += len(line)
	select {
	case q.filled <- struct{}{}:
	default:
	}
	return len(line), nil
}

// first returns what is left of the oldest line, or nil if there is none.
func (q *queue) first() []byte {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.lines) == 0 {
		return nil
	}
	return q.lines[0]
}

// consume removes n bytes of the oldest line.
func (q *queue) consume(n int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.size -= n
	if q.lines[0] = q.lines[0][n:]; len(q.lines[0]) == 0 {
		q.lines[0], q.lines = nil, q.lines[1:]
	}
}

// takeDropped returns how many lines were dropped since it was last called.
func (q *queue) takeDropped() (count int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	count, q.dropped = q.dropped, 0
	return count
}
