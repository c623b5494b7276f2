package failover

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/work"
)

// reminderPeriod is how often an error that goes on is logged again.
const reminderPeriod = time.Minute

// An entry is one pool in the list, and the goroutine that keeps a connection
// to it. It is the [Handler] of its client.
type entry struct {
	source   *Source
	id       uint32
	upstream Upstream
	client   Client
	log      *slog.Logger

	// The rest is guarded by the source's mutex.
	stop        context.CancelFunc // nil unless the goroutine is running
	listedAt    time.Time          // when it was last in the list
	wantedAt    time.Time          // when its connection was last needed
	connections uint32

	job   *work.Job // the last of the present connection
	since time.Time // when it got its first job, or else when it began to try
	down  bool      // it has failed, and has not been mined on since
	use   use

	backoff     backoff
	retryAt     time.Time
	lastError   error
	errorLogged time.Time

	status    status.Pool
	diagnosis diagnosis
}

func newEntry(s *Source, upstream Upstream) (e *entry, err error) {
	c, info := s.config, upstream.Info()
	s.lastID++
	e = &entry{source: s, id: s.lastID, upstream: upstream, log: c.Log.With("pool", info.URL)}
	e.backoff = newBackoff(c)
	e.diagnosis = diagnosis{rules: c.Rules}
	e.status = status.Pool{URL: info.URL, User: info.User, Shares: status.Shares{}}
	e.client, err = upstream.NewClient(c, e)
	return e, err
}

func (e *entry) startIfStopped(ctx context.Context, running *sync.WaitGroup) {
	if e.stop != nil {
		return
	}
	ctx, e.stop = context.WithCancel(ctx)
	e.since = time.Now()
	if e.down = e.since.Before(e.retryAt); !e.down {
		e.log.Info("connecting")
	}
	running.Go(func() { e.run(ctx) })
}

func (e *entry) stopIfUnwanted(now time.Time) {
	if e.stop != nil && now.Sub(e.wantedAt) >= linger {
		e.stop()
	}
}

// run makes one connection after another. It alone writes retryAt and
// connections, so it reads them without the lock.
func (e *entry) run(ctx context.Context) {
	defer e.stopped()
	for {
		select {
		case <-time.After(time.Until(e.retryAt)):
		case <-ctx.Done():
			return
		}
		err := e.client.Run(ctx, e.nextConnection())
		if ctx.Err() != nil {
			return
		}
		e.disconnected(err)
	}
}

func (e *entry) stopped() {
	s := e.source
	s.mu.Lock()
	defer s.mu.Unlock()
	e.stop()
	e.stop, e.job, e.down, e.use = nil, nil, false, use{}
	if s.active == e {
		s.setActive(nil)
	}
	s.requestUpdate()
}

// disconnected decides when to try again, and whether to look to the next pool.
func (e *entry) disconnected(err error) {
	s := e.source
	s.mu.Lock()
	defer s.mu.Unlock()
	pause, down := e.backoff.next(e.use, err)
	if redirect, ok := errors.AsType[*RedirectError](err); ok && !down {
		e.log.Info("redirected", "to", redirect.Address)
	} else {
		e.logError(err)
	}
	e.job, e.use, e.down = nil, use{}, e.down || down
	e.retryAt = time.Now().Add(pause)
	e.since = e.retryAt
	e.status.Reconnects++
	s.selectPool()
	s.requestUpdate()
}

// logError logs an error when it is new, and then only now and again.
func (e *entry) logError(err error) {
	if e.job != nil || e.lastError == nil || e.lastError.Error() != err.Error() || time.Since(e.errorLogged) >= reminderPeriod {
		e.log.Warn(err.Error())
		e.errorLogged = time.Now()
	}
	e.lastError = err
}
