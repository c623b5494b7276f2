package failover

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/lodeminer/lode/internal/host/freeze"
	"github.com/lodeminer/lode/internal/source"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/paid"
	"github.com/lodeminer/lode/stratum"
	"github.com/lodeminer/lode/work"
)

const (
	// connectTime is how long a pool has to give work before the next is tried too.
	connectTime = 4 * time.Second
	// linger keeps a pool that was left connected for the shares still to come.
	linger = time.Second
	// maxHandover is how long a pool that has left the list may still be mined.
	maxHandover = 10 * time.Second
	// updatePeriod is how finely these limits are timed.
	updatePeriod = 200 * time.Millisecond
	// More than maxClockStep between two updates means that the process was frozen, which
	// counts neither for a pool nor against it.
	maxClockStep = 5 * updatePeriod
)

// ErrGaveUp is in the error of a [Source] whose attempts have run out.
var ErrGaveUp = errors.New("no pool gives work")

// A Source is the [source.Source] over a list of pools.
type Source struct {
	wake chan struct{} // asks Run for an update

	mu      sync.Mutex // guards these, and the state of every entry
	config  Config
	sink    source.Sink
	entries []*entry // in order of preference; never empty
	removed []*entry // no longer listed, but still connected
	records Records
	lastID  uint32
	active  *entry // the entry whose job the devices have; nil while they idle
	clock   freeze.Clock

	finds     map[shareKey]find // of the shares that await a verdict
	lastFind  time.Time
	shareTime time.Duration // a running mean of the time between finds
	counted   time.Time     // how far the devices' time has been counted

	lastActive  *entry    // the entry that is active, or was active last
	activeSince time.Time // when lastActive took over from another entry, by the system's clock
}

// New checks the configuration, and connects to nothing until Run.
func New(config Config) (*Source, error) {
	s := &Source{wake: make(chan struct{}, 1), clock: freeze.Clock{MaxStep: maxClockStep}, records: config.Records.clone(), finds: make(map[shareKey]find)}
	if err := s.Configure(config); err != nil {
		return nil, err
	}
	return s, nil
}

// Run implements [source.Source].
func (s *Source) Run(ctx context.Context, sink source.Sink) error {
	s.mu.Lock()
	s.sink, s.lastFind, s.counted = sink, s.clock.Now(), s.clock.Now()
	s.mu.Unlock()

	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	ticker := time.NewTicker(updatePeriod)
	defer ticker.Stop()
	for ctx.Err() == nil {
		if err := s.update(ctx, sink.Hashrate(), &running); err != nil {
			return err
		}
		select {
		case <-s.wake:
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
	return nil
}

// update connects the pools that are wanted, and disconnects the others.
func (s *Source) update(ctx context.Context, hashrate float64, running *sync.WaitGroup) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.clock.Now()
	s.countTime(now)
	s.reviewAbsences(now)
	s.selectPool(now)
	earlierDown := true
	for _, e := range s.entries {
		e.listedAt, e.needed = now, earlierDown || e == s.active
		if e == s.active || e.needed && !s.canWait(now, e) {
			e.wantedAt = now
			e.startIfStopped(ctx, now, running)
		}
		e.stopIfUnwanted(now)
		e.review(now, hashrate)
		earlierDown = earlierDown && (e.failing(now) || s.waitingBackupNode(e))
	}
	s.dropRemoved(now)
	return s.checkAttempts()
}

// canWait reports whether a pool needs no connection yet, because a better pool is mined
// and there is more of its absence left than the return delay.
func (s *Source) canWait(now time.Time, e *entry) bool {
	current := s.current()
	return e.absence.lasts(now.Add(s.config.ReturnDelay)) && current != nil && !current.absence.lasts(now)
}

// countTime gives the time since the last call to the pool that had the devices, or
// that they waited for.
func (s *Source) countTime(now time.Time) {
	span := now.Sub(s.counted)
	s.counted = now
	switch e := s.current(); {
	case e == nil:
	case e.measure.AddTime(span, s.active == nil), e.node == nil && e.measure.AddWaiting(span, e.waiting.Load() > 0):
		e.fallShort(now)
	case e.use.lasted(now, provenUse) && !e.use.accepted && !e.use.lost && !e.measure.Short():
		e.absence.notePaid(span)
	}
}

func (s *Source) requestUpdate() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// checkAttempts returns an error once every pool has used up its attempts.
func (s *Source) checkAttempts() error {
	hasMore := func(e *entry) bool { return e.job != nil || e.backoff.attempts < s.config.Attempts }
	if s.config.Attempts <= 0 || slices.ContainsFunc(s.entries, hasMore) || s.config.Holding() {
		return nil
	}
	first := s.entries[0]
	return fmt.Errorf("%w, and the retries are used up: %s: %w", ErrGaveUp, first.status.URL, first.lastError)
}

// Submit implements [source.Source].
func (s *Source) Submit(ctx context.Context, share work.Share) {
	s.mu.Lock()
	e, sink := s.entryOf(share.Template.Job), s.sink
	if e != nil {
		now := s.clock.Now()
		gap := now.Sub(s.lastFind)
		s.finds[keyOf(share)], s.lastFind = find{e.measure.Found(gap), share.Template.Job == e.job}, now
		s.shareTime += (gap - s.shareTime) / 4
	}
	s.mu.Unlock()
	if e == nil {
		sink.Judge(stratum.Verdict{Share: share, Outcome: stratum.Lost, Reason: "its pool is no longer in the list"})
		return
	}
	e.waiting.Add(1)
	defer e.waiting.Add(-1)
	e.client.Submit(ctx, share)
}

// A find is what is known of a share before its verdict.
type find struct {
	paid.Find
	fresh bool // The share was submitted while its job was the pool's latest.
}

type shareKey struct {
	template *work.Template
	nonce    uint64
}

func keyOf(share work.Share) shareKey { return shareKey{share.Template, share.Nonce} }

// Switched implements [source.Source].
func (s *Source) Switched(job *work.Job, after time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e := s.entryOf(job); e != nil {
		e.status.JobSwitch.Observe(after)
	}
}

// Describe implements [source.Source].
func (s *Source) Describe(snapshot *status.Snapshot) {
	s.mu.Lock()
	defer s.mu.Unlock()
	hashrate := snapshot.Total().Hashrate
	for _, e := range s.entries {
		pool := copyOf(e.status)
		pool.User, pool.Node = e.upstream.Info().User, e.describeNode(hashrate)
		pool.Up, pool.Active = e.job != nil, e == s.active
		snapshot.Pools = append(snapshot.Pools, pool)
	}
	s.reportProblems(snapshot)
}
