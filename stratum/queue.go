package stratum

import (
	"context"
	"sync"
	"time"

	"github.com/lodeminer/lode/work"
)

// queueSize holds the shares of one batch from each of two devices. A longer queue
// would only delay shares, and those of the next job behind them.
const queueSize = 64

// A queue holds the shares that wait to be sent, all of them of live jobs on
// one connection. Any goroutine may put; the connection's does the rest.
type queue struct {
	filled chan struct{} // has a token whenever there is a share

	mu         sync.Mutex
	shares     []work.Share
	open       bool
	connection uint64
	since      time.Time     // when the oldest live job came
	room       chan struct{} // closed when a share leaves; nil unless somebody waits
}

// put waits for room. If the share can no longer be sent, it returns the verdict.
func (q *queue) put(ctx context.Context, share work.Share) *Verdict {
	for {
		room, verdict := q.offer(share)
		if room == nil {
			return verdict
		}
		select {
		case <-room:
		case <-ctx.Done():
			return &Verdict{Share: share, Outcome: Lost, Reason: "stopped before it was sent"}
		}
	}
}

func (q *queue) offer(share work.Share) (room <-chan struct{}, verdict *Verdict) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch job := share.Template.Job; {
	case !q.open || job.Connection != q.connection:
		return nil, new(unsent(share, Lost))
	case job.Received.Before(q.since):
		return nil, new(unsent(share, Stale))
	case len(q.shares) == queueSize:
		if q.room == nil {
			q.room = make(chan struct{})
		}
		return q.room, nil
	}
	q.shares = append(q.shares, share)
	q.signal()
	return nil, nil
}

func unsent(share work.Share, outcome Outcome) Verdict {
	if outcome == Stale {
		return Verdict{Share: share, Outcome: Stale, Reason: "its job ended before it was sent"}
	}
	return Verdict{Share: share, Outcome: Lost, Reason: "its connection ended before it was sent"}
}

func (q *queue) take() (share work.Share, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.shares) == 0 {
		return share, false
	}
	share, q.shares = q.shares[0], q.shares[1:]
	q.signal()
	return share, true
}

// restart empties the queue and returns what it held. From then on it takes the
// shares of job and its successors, or none if job is nil.
func (q *queue) restart(job *work.Job) (dropped []work.Share) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.open = job != nil; q.open {
		q.connection, q.since = job.Connection, job.Received
	}
	dropped, q.shares = q.shares, nil
	q.signal()
	return dropped
}

func (q *queue) empty() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.shares) == 0
}

// signal wakes whoever can now go on.
func (q *queue) signal() {
	if len(q.shares) > 0 {
		select {
		case q.filled <- struct{}{}:
		default:
		}
	}
	if len(q.shares) < queueSize && q.room != nil {
		close(q.room)
		q.room = nil
	}
}
