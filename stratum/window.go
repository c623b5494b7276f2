package stratum

import (
	"cmp"
	"time"
)

const (
	minWindow = 16
	maxWindow = 1024

	// An answer is late if its latency is over 1.25 × the usual + jitter, or over
	// the quickest + maxBacklog.
	jitter     = time.Millisecond
	maxBacklog = 400 * time.Millisecond
)

// A window is how many shares may await their answers. It grows while latency
// stays flat, to fill a long path, and shrinks when a busy pool falls behind:
// shares that wait at the pool go stale and hold up those of the next job, while
// those still in the client's queue can be dropped.
type window struct {
	extra    int           // over minWindow
	quickest time.Duration // of all answers
	usual    time.Duration // a running mean, of the shares that had few ahead of them
}

func (w *window) size() int { return minWindow + w.extra }

// learn takes the latency of a share that was sent with some others ahead of it.
func (w *window) learn(ahead int, latency time.Duration) {
	w.quickest = min(cmp.Or(w.quickest, latency), latency)
	if ahead < minWindow {
		w.usual = cmp.Or(w.usual, latency)
		w.usual += (latency - w.usual) / 8
	}
	switch {
	case latency > min(w.usual+w.usual/4+jitter, w.quickest+maxBacklog):
		w.extra = max(w.extra-1, 0)
	case 2*(ahead+1) >= w.size(): // grow only if at least half of it is in use
		w.extra = min(w.extra+1, maxWindow-minWindow)
	}
}
