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
	// reviewPeriod is how finely those are timed.
	reviewPeriod = 200 * time.Millisecond
)

// ErrGaveUp is in the error of a [Source] whose attempts have run out.
var ErrGaveUp = errors.New("no pool gives work")

// A Source is the [source.Source] over a list of pools.
type Source struct {
	config Config
	links  []*link
	wake   chan struct{} // asks Run for a review

	mu     sync.Mutex // guards these, and the state of every link
	sink   source.Sink
	active *link // whose job the devices have; nil while they idle
}

// New checks the configuration, and connects to nothing until Run.
func New(config Config) (*Source, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	s := &Source{config: config.withDefaults(), wake: make(chan struct{}, 1)}
	for i, pool := range config.Pools {
		l, err := newLink(s, i, pool)
		if err != nil {
			return nil, err
		}
		s.links = append(s.links, l)
	}
	return s, nil
}

// Run implements [source.Source].
func (s *Source) Run(ctx context.Context, sink source.Sink) error {
	s.mu.Lock()
	s.sink = sink
	s.mu.Unlock()

	var links sync.WaitGroup
	defer links.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	ticker := time.NewTicker(reviewPeriod)
	defer ticker.Stop()
	for ctx.Err() == nil {
		if err := s.review(ctx, &links); err != nil {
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

// review connects the pools that are wanted and lets the others go.
func (s *Source) review(ctx context.Context, links *sync.WaitGroup) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.elect()
	now, exhausted := time.Now(), s.config.Attempts > 0
	wanted := true
	for _, l := range s.links {
		if wanted {
			l.wantedAt = now
		}
		switch {
		case wanted && l.stop == nil:
			l.start(ctx, links)
		case l.stop != nil && now.Sub(l.wantedAt) >= linger:
			l.stop()
		}
		wanted = wanted && l.down
		exhausted = exhausted && l.job == nil && l.record.failures >= s.config.Attempts
	}
	if exhausted {
		return fmt.Errorf("%w, and the retries are used up: %s: %w", ErrGaveUp, s.links[0].status.URL, s.links[0].fault)
	}
	return nil
}

func (s *Source) askForReview() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// elect gives the devices to the best pool.
func (s *Source) elect() {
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
func (s *Source) best(now time.Time) (lastResort *link) {
	for _, l := range s.links {
		switch {
		case l.job != nil && (!l.down || now.Sub(l.since) >= l.record.probation):
			return l
		case l.job != nil:
			if lastResort == nil {
				lastResort = l
			}
		case !l.down && (l.stop == nil || now.Sub(l.since) < headStart):
			return nil
		default:
			l.down = true
		}
	}
	return lastResort
}

// linkOf relies on how a link numbers its connections.
func (s *Source) linkOf(job *work.Job) *link { return s.links[job.Connection%uint64(len(s.links))] }

// Submit implements [source.Source].
func (s *Source) Submit(ctx context.Context, share work.Share) {
	s.linkOf(share.Template.Job).client.Submit(ctx, share)
}

// Switched implements [source.Source].
func (s *Source) Switched(job *work.Job, after time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.linkOf(job).status.JobSwitch.Observe(after)
}

// Describe implements [source.Source].
func (s *Source) Describe(snapshot *status.Snapshot) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.links {
		pool := l.status
		pool.Up, pool.Active, pool.Shares = l.job != nil, l == s.active, maps.Clone(pool.Shares)
		snapshot.Pools = append(snapshot.Pools, pool)
	}
}
