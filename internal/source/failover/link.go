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

// A link is one pool, and the goroutine that keeps a connection to it.
type link struct {
	source *Source
	client *stratum.Client
	log    *slog.Logger

	// The rest is guarded by the source's mutex.
	stop       context.CancelFunc // nil unless the goroutine is running
	wantedAt   time.Time
	connection uint64 // the link's index, modulo the number of links

	job   *work.Job // the last of the present connection
	since time.Time // when it got its first job, or else when it began to try
	down  bool      // it has failed, and has not been mined on since
	stint stint

	record   record
	retryAt  time.Time
	fault    error
	faultLog time.Time

	status status.Pool
	doctor doctor
}

func newLink(s *Source, index int, pool stratum.Pool) (l *link, err error) {
	c := s.config
	l = &link{source: s, connection: uint64(index), log: c.Log.With("pool", pool.String())}
	l.record = record{retryPause: c.RetryPause, returnDelay: c.ReturnDelay, probation: c.ReturnDelay}
	l.doctor = doctor{rules: c.Rules, pool: pool}
	l.status = status.Pool{URL: pool.String(), User: pool.Login(), Shares: status.Shares{}}
	l.client, err = stratum.NewClient(pool, stratum.Options{
		Rules: c.Rules, Agent: c.Agent, Log: c.Log, Dump: c.Dump, Dial: c.Dial,
		ResponseTimeout: c.ResponseTimeout, FirstJobTimeout: c.FirstJobTimeout, JobTimeout: c.JobTimeout,
	}, l)
	return l, err
}

func (l *link) start(ctx context.Context, links *sync.WaitGroup) {
	ctx, l.stop = context.WithCancel(ctx)
	l.since = time.Now()
	if l.down = l.since.Before(l.retryAt); !l.down {
		l.log.Info("connecting")
	}
	links.Go(func() { l.run(ctx) })
}

// run alone writes retryAt and connection, so it reads them without the lock.
func (l *link) run(ctx context.Context) {
	defer l.retire()
	for {
		select {
		case <-time.After(time.Until(l.retryAt)):
		case <-ctx.Done():
			return
		}
		l.connection += uint64(len(l.source.links))
		err := l.client.Run(ctx, l.connection)
		if ctx.Err() != nil {
			return
		}
		l.ended(err)
	}
}

func (l *link) retire() {
	s := l.source
	s.mu.Lock()
	defer s.mu.Unlock()
	l.stop()
	l.stop, l.job, l.down, l.stint = nil, nil, false, stint{}
	if s.active == l {
		s.active = nil
		s.sink.SetJob(nil)
	}
	s.askForReview()
}

// ended decides when to try again, and whether to look to the next pool.
func (l *link) ended(err error) {
	s := l.source
	s.mu.Lock()
	defer s.mu.Unlock()
	pause, down := l.record.close(l.stint, err)
	if redirect, ok := errors.AsType[*stratum.RedirectError](err); ok && !down {
		l.log.Info("redirected", "to", redirect.Address)
	} else {
		l.complain(err)
	}
	l.job, l.stint, l.down = nil, stint{}, l.down || down
	l.retryAt = time.Now().Add(pause)
	l.since = l.retryAt
	l.status.Reconnects++
	s.elect()
	s.askForReview()
}

// complain logs a fault when it is new, and then only now and again.
func (l *link) complain(err error) {
	if l.job != nil || l.fault == nil || l.fault.Error() != err.Error() || time.Since(l.faultLog) >= reminderPeriod {
		l.log.Warn(err.Error())
		l.faultLog = time.Now()
	}
	l.fault = err
}

// activate takes the devices, from another pool or from idleness.
func (l *link) activate(fromAnother bool) {
	l.down, l.stint = false, stint{began: time.Now(), wonBack: fromAnother}
	l.log.Info("mining", "user", l.status.User, "protocol", l.status.Dialect, "difficulty", l.job.Difficulty)
	l.source.sink.SetJob(l.job)
}
