package failover

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/stratum"
	"github.com/lodeminer/lode/work"
)

// reminderPeriod is how often a trouble that goes on is logged again.
const reminderPeriod = time.Minute

// An entry is one pool, and the goroutine that keeps a connection to it.
type entry struct {
	source *Source
	client *stratum.Client
	log    *slog.Logger

	// The rest is guarded by the source's mutex.
	stop       context.CancelFunc // nil unless the goroutine is running
	wantedAt   time.Time
	connection uint64 // the entry's index, modulo the number of entries

	job   *work.Job // the last of the present connection
	since time.Time // when it got its first job, or else when it began to try
	down  bool      // it has failed, and has not been mined on since
	use   use

	backoff  backoff
	retryAt  time.Time
	fault    error
	faultLog time.Time

	status    status.Pool
	diagnosis diagnosis
}

func newEntry(s *Source, index int, pool stratum.Pool) (e *entry, err error) {
	c := s.config
	e = &entry{source: s, connection: uint64(index), log: c.Log.With("pool", pool.String())}
	e.backoff = backoff{retryPause: c.RetryPause, returnDelay: c.ReturnDelay, probation: c.ReturnDelay}
	e.diagnosis = diagnosis{rules: c.Rules, pool: pool}
	e.status = status.Pool{URL: pool.String(), User: pool.Login(), Shares: status.Shares{}}
	e.client, err = stratum.NewClient(pool, stratum.Options{
		Rules: c.Rules, Agent: c.Agent, Log: c.Log, Dump: c.Dump, Dial: c.Dial,
		ResponseTimeout: c.ResponseTimeout, FirstJobTimeout: c.FirstJobTimeout, JobTimeout: c.JobTimeout,
	}, e)
	return e, err
}

func (e *entry) start(ctx context.Context, entries *sync.WaitGroup) {
	ctx, e.stop = context.WithCancel(ctx)
	e.since = time.Now()
	if e.down = e.since.Before(e.retryAt); !e.down {
		e.log.Info("connecting")
	}
	entries.Go(func() { e.run(ctx) })
}

// run alone writes retryAt and connection, so it reads them without the lock.
func (e *entry) run(ctx context.Context) {
	defer e.stopped()
	for {
		select {
		case <-time.After(time.Until(e.retryAt)):
		case <-ctx.Done():
			return
		}
		e.connection += uint64(len(e.source.entries))
		err := e.client.Run(ctx, e.connection)
		if ctx.Err() != nil {
			return
		}
		e.ended(err)
	}
}

func (e *entry) stopped() {
	s := e.source
	s.mu.Lock()
	defer s.mu.Unlock()
	e.stop()
	e.stop, e.job, e.down, e.use = nil, nil, false, use{}
	if s.active == e {
		s.active = nil
		s.sink.SetJob(nil)
	}
	s.requestUpdate()
}

// ended decides when to try again, and whether to look to the next pool.
func (e *entry) ended(err error) {
	s := e.source
	s.mu.Lock()
	defer s.mu.Unlock()
	pause, down := e.backoff.close(e.use, err)
	if redirect, ok := errors.AsType[*stratum.RedirectError](err); ok && !down {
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

// logError logs a fault when it is new, and then only now and again.
func (e *entry) logError(err error) {
	if e.job != nil || e.fault == nil || e.fault.Error() != err.Error() || time.Since(e.faultLog) >= reminderPeriod {
		e.log.Warn(err.Error())
		e.faultLog = time.Now()
	}
	e.fault = err
}

// activate takes the devices, from another pool or from idleness.
func (e *entry) activate(fromAnother bool) {
	e.down, e.use = false, use{began: time.Now(), wonBack: fromAnother}
	e.log.Info("mining", "user", e.status.User, "protocol", e.status.Dialect, "difficulty", e.job.Difficulty)
	e.source.sink.SetJob(e.job)
}
