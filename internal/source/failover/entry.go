package failover

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/internal/status/mismatch"
	"github.com/lodeminer/lode/internal/status/paid"
	"github.com/lodeminer/lode/stratum"
	"github.com/lodeminer/lode/work"
)

// errNotPaying is why failover itself ends a connection.
var errNotPaying = errors.New("the pool refused every share")

// An entry is one pool in the list, and the goroutine that keeps a connection
// to it. It is the [stratum.Handler] of its client.
type entry struct {
	source    *Source
	id        uint32
	upstream  Upstream
	durations [4]time.Duration // from the config that the entry was made with
	client    Client
	node      NodeClient // the client again, if it is a node's; nil for a pool
	log       *slog.Logger
	waiting   atomic.Int32 // how many shares wait for room in the client's queue

	// The rest is guarded by the source's mutex.
	stop        context.CancelFunc // nil unless the goroutine is running
	listedAt    time.Time          // when it was last in the list
	wantedAt    time.Time          // when its connection was last needed
	needed      bool               // it is in use, or all before it are down
	connections uint32
	hangUp      context.CancelFunc // ends the present connection; nil once it is ending

	job   *work.Job // the last job of the present connection
	since time.Time // when it got its first job, or else when it began to try
	down  bool      // it has failed, and has not been trusted with the devices since
	use   use

	backoff   backoff
	retryAt   time.Time // by the system's clock
	lastError error

	status   *status.Pool // its record
	verdicts mismatch.Verdicts
	// These are its reasons for the last share that it refused, and for the last of those
	// that was not stale.
	words, rejectWords string
	standing
}

// A standing is how a pool has been doing. It is forgotten while the pool is not
// needed, since it would be out of date.
type standing struct {
	outage      *outage // nil while the pool gives work
	measure     paid.Pool
	absence     absence
	trouble     *trouble // nil while there is none
	lastTrouble *trouble
	shareTime   shareTime
}

func newEntry(s *Source, c Config, upstream Upstream) (e *entry, err error) {
	info := upstream.Info()
	s.lastID++
	e = &entry{source: s, id: s.lastID, upstream: upstream, durations: c.durations(), log: c.Log.With("pool", info.URL)}
	e.backoff = backoff{retryPause: c.RetryPause}
	e.client, err = upstream.NewClient(c, e)
	if e.node, _ = e.client.(NodeClient); e.node != nil {
		e.log = c.Log.With("pool", logs.NodeURL(info.URL))
	}
	return e, err
}

func (e *entry) startIfStopped(ctx context.Context, now time.Time, running *sync.WaitGroup) {
	if e.stop != nil {
		return
	}
	ctx, e.stop = context.WithCancel(ctx)
	e.since = now
	if e.down = time.Now().Before(e.retryAt) || e.absence.length > 0; !e.down {
		e.log.Info("connecting")
	}
	running.Go(func() { e.run(ctx) })
}

func (e *entry) stopIfUnwanted(now time.Time) {
	if e.stop != nil && now.Sub(e.wantedAt) >= linger {
		e.stop()
		e.hangUp = nil
	}
}

// failing reports whether the pools after this one are needed.
func (e *entry) failing(now time.Time) bool {
	return e.down || e.absence.lasts(now) || e.measure.Short()
}

// review brings up to date what changes with time alone.
func (e *entry) review(now time.Time, hashrate float64) {
	if !e.needed && e.stop == nil {
		e.standing = standing{}
	}
	e.reviewOutage(now)
	e.reviewTrouble(now)
	if e == e.source.active {
		e.down = e.absence.lasts(now)
		e.shareTime.review(now, e.job, hashrate)
	}
}

// fallShort turns from a pool whose shortfall has been proved, or proved again. A
// pool that refuses everything also gets a new login, which may be all that it needs.
func (e *entry) fallShort(now time.Time) {
	if e.absence.lasts(now) {
		return
	}
	e.down = true
	e.absence.begin(now, e.source.config.ReturnDelay)
	e.absence.addProbation(e.source.shareTime)
	e.log.Info("the "+e.noun()+" pays too little: any other comes first", "for", e.absence.length)
	if e.measure.LosesRun() && e.use.refused && e.hangUp != nil {
		e.hangUp()
		e.hangUp = nil
	}
	e.source.requestUpdate()
}

// run makes one connection after another. It alone writes retryAt, so it reads
// retryAt without the lock.
func (e *entry) run(ctx context.Context) {
	defer e.stopped()
	for {
		select {
		case <-time.After(time.Until(e.retryAt)):
		case <-ctx.Done():
			return
		}
		err := e.connect(ctx)
		if ctx.Err() != nil {
			return
		}
		e.disconnected(err)
	}
}

// connect makes one connection, and returns why it ended.
func (e *entry) connect(ctx context.Context) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	e.source.mu.Lock()
	e.connections++
	e.hangUp = hangUp
	connection := e.connection()
	e.source.mu.Unlock()

	if err := e.client.Run(ctx, connection); ctx.Err() == nil {
		return err
	}
	return errNotPaying
}

func (e *entry) stopped() {
	s := e.source
	s.mu.Lock()
	defer s.mu.Unlock()
	e.stop()
	e.stop, e.job, e.down, e.use = nil, nil, false, use{}
	e.hangUp, e.outage = nil, nil
	if s.active == e {
		s.setActive(s.clock.Now(), nil)
	}
	s.requestUpdate()
}

// disconnected decides when to try again, and whether to look to the next pool.
func (e *entry) disconnected(err error) {
	s := e.source
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.clock.Now()
	pause, down := firstPause, false
	if !errors.Is(err, errNotPaying) {
		pause, down = e.backoff.next(now, e.use, err)
	}
	if down && !e.use.began.IsZero() && !e.absence.lasts(now) {
		e.absence.begin(now, s.config.ReturnDelay)
	}
	redirect, redirected := errors.AsType[*stratum.RedirectError](err)
	if redirected = redirected && !down; redirected {
		e.log.Info("redirected", "to", redirect.Address)
	} else {
		e.noteError(err)
	}
	if !redirected || e.job != nil {
		e.noteOutage(now, err, pause)
	}
	e.job, e.hangUp, e.use, e.down = nil, nil, use{}, e.down || down
	e.retryAt, e.since = time.Now().Add(pause), now.Add(pause)
	s.selectPool(now)
	s.requestUpdate()
}

// noteError counts and logs the failure of a connection. A failed attempt
// becomes a problem, which the miner logs, so it is logged here only when it
// changes the words of that problem.
func (e *entry) noteError(err error) {
	reworded := e.outageReported() && codeOf(err) == codeOf(e.outage.err) && err.Error() != e.outage.err.Error()
	if e.job != nil && !errors.Is(err, errNotPaying) || reworded {
		e.log.Warn(err.Error())
	}
	if e.job == nil {
		e.status.Failures++
	}
	e.lastError, e.status.LastError, e.status.LastErrorAt = err, err.Error(), time.Now()
}
