package failover

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/lodeminer/lode/internal/source"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/work"
)

const (
	// headStart is how long a pool has to give work before the next is tried too.
	headStart = 4 * time.Second
	// linger keeps a pool that was left connected for the shares still to come.
	linger = time.Second
	// updatePeriod is how finely those are timed.
	updatePeriod = 200 * time.Millisecond
)

// ErrGaveUp is in the error of a [Source] whose attempts have run out.
var ErrGaveUp = errors.New("no pool gives work")

// A Source is the [source.Source] over a list of pools.
type Source struct {
	config  Config
	entries []*entry
	wake    chan struct{} // asks Run for a update

	mu     sync.Mutex // guards these, and the state of every entry
	sink   source.Sink
	active *entry // whose job the devices have; nil while they idle
}

// New checks the configuration, and connects to nothing until Run.
func New(config Config) (*Source, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	s := &Source{config: config.withDefaults(), wake: make(chan struct{}, 1)}
	for i, pool := range config.Pools {
		e, err := newEntry(s, i, pool)
		if err != nil {
			return nil, err
		}
		s.entries = append(s.entries, e)
	}
	return s, nil
}

// Run implements [source.Source].
func (s *Source) Run(ctx context.Context, sink source.Sink) error {
	s.mu.Lock()
	s.sink = sink
	s.mu.Unlock()

	var entries sync.WaitGroup
	defer entries.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	ticker := time.NewTicker(updatePeriod)
	defer ticker.Stop()
	for ctx.Err() == nil {
		if err := s.update(ctx, &entries); err != nil {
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

// update connects the pools that are wanted and lets the others go.
func (s *Source) update(ctx context.Context, entries *sync.WaitGroup) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.selectPool()
	now, exhausted := time.Now(), s.config.Attempts > 0
	wanted := true
	for _, e := range s.entries {
		if wanted {
			e.wantedAt = now
		}
		switch {
		case wanted && e.stop == nil:
			e.start(ctx, entries)
		case e.stop != nil && now.Sub(e.wantedAt) >= linger:
			e.stop()
		}
		wanted = wanted && e.down
		exhausted = exhausted && e.job == nil && e.backoff.failures >= s.config.Attempts
	}
	if exhausted {
		return fmt.Errorf("%w, and the retries are used up: %s: %w", ErrGaveUp, s.entries[0].status.URL, s.entries[0].fault)
	}
	return nil
}

func (s *Source) requestUpdate() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// selectPool gives the devices to the best pool.
func (s *Source) selectPool() {
	previous := s.active
	switch s.active = s.best(time.Now()); s.active {
	case previous:
	case nil:
		s.sink.SetJob(nil)
	default:
		s.active.activate(previous != nil && previous.job != nil)
	}
}

// best returns the first pool that has a job and is trusted. One that has
// failed earns trust by staying up, and is used sooner only as a last resort.
func (s *Source) best(now time.Time) (lastResort *entry) {
	for _, e := range s.entries {
		switch {
		case e.job != nil && (!e.down || now.Sub(e.since) >= e.backoff.probation):
			return e
		case e.job != nil:
			if lastResort == nil {
				lastResort = e
			}
		case !e.down && (e.stop == nil || now.Sub(e.since) < headStart):
			return nil
		default:
			e.down = true
		}
	}
	return lastResort
}

// entryOf relies on how an entry numbers its connections.
func (s *Source) entryOf(job *work.Job) *entry {
	return s.entries[job.Connection%uint64(len(s.entries))]
}

// Submit implements [source.Source].
func (s *Source) Submit(ctx context.Context, share work.Share) {
	s.entryOf(share.Template.Job).client.Submit(ctx, share)
}

// Switched implements [source.Source].
func (s *Source) Switched(job *work.Job, after time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.entryOf(job).status.JobSwitch.Observe(after)
}

// Describe implements [source.Source].
func (s *Source) Describe(snapshot *status.Snapshot) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range s.entries {
		pool := e.status
		pool.Up, pool.Active, pool.Shares = e.job != nil, e == s.active, maps.Clone(pool.Shares)
		snapshot.Pools = append(snapshot.Pools, pool)
	}
}
