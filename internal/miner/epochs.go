package miner

import (
	"slices"
	"sync"
	"time"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

const (
	// A pool alternates if it has come back to an epoch within this time, as one
	// that switches coins does.
	alternation = 5 * time.Minute
	// pastLife is how long a past epoch's cache is kept while the pool does not
	// alternate. While it does, the cache is kept for alternation.
	pastLife = 30 * time.Second
	// maxPast is how many past epochs are remembered, and so bounds the caches.
	maxPast = 2
)

// epochs follows the epoch of the jobs, and owns the host's caches: the current
// epoch's, the next one's, and those of past epochs that the pool may come back
// to. For an algorithm without datasets, its first epoch lasts for ever.
type epochs struct {
	spec    *kernels.Spec
	changed chan struct{} // wakes the goroutine that builds the caches

	mu       sync.Mutex
	epoch    *epoch
	next     *cache // nil until a device looks ahead
	past     []stay // oldest first
	returned time.Time
}

// An epoch is a period in which the jobs have one seed.
type epoch struct {
	scope
	cache *cache // nil before the first job
	began time.Time
	// lastStay is how long the pool last stayed in this epoch, or 0 if it is new.
	lastStay time.Duration
}

// A stay is an epoch that is over.
type stay struct {
	cache  *cache // which may have been dropped
	ended  time.Time
	lasted time.Duration
}

func newEpochs(spec *kernels.Spec) *epochs {
	return &epochs{spec: spec, changed: make(chan struct{}, 1), epoch: &epoch{scope: newScope()}}
}

func (e *epochs) current() *epoch {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.epoch
}

// enter makes a job's epoch the current one. It never waits for a build.
func (e *epochs) enter(to work.Epoch) {
	e.mu.Lock()
	defer e.mu.Unlock()
	old, now := e.epoch, time.Now()
	if e.spec.Datasets == nil || old.cache != nil && old.cache.epoch == to {
		return
	}

	e.epoch = &epoch{scope: newScope(), began: now}
	if i := slices.IndexFunc(e.past, func(s stay) bool { return s.cache.epoch == to && now.Sub(s.ended) < alternation }); i >= 0 {
		e.epoch.cache, e.epoch.lastStay, e.returned = e.past[i].cache, max(e.past[i].lasted, 1), now
		e.past = slices.Delete(e.past, i, i+1)
	}
	if old.cache != nil && to.Number < old.cache.epoch.Number {
		e.returned = now // as epochs only grow, a step back is likely to be undone
	}
	e.epoch.cache = firstUsable(to, e.epoch.cache, e.next, newCache(to))
	if e.next != nil && e.next != e.epoch.cache {
		e.next.drop()
	}
	e.next = nil
	e.leave(old, now)
	e.wake()
}

// firstUsable returns the first of the caches that is for an epoch and not dropped.
func firstUsable(of work.Epoch, caches ...*cache) *cache {
	return caches[slices.IndexFunc(caches, func(c *cache) bool { return c != nil && c.epoch == of && !c.dropped() })]
}

// leave ends an epoch, and adds it to the past.
func (e *epochs) leave(old *epoch, now time.Time) {
	old.end()
	if old.cache == nil {
		return
	}
	// Caches are built one at a time, so an unfinished one would delay the new
	// epoch's. It is finished only if the pool is known to come back to it.
	if !old.cache.isBuilt() && old.lastStay == 0 {
		old.cache.drop()
	}
	e.past = append(e.past, stay{old.cache, now, now.Sub(old.began)})
	if len(e.past) > maxPast {
		e.past[0].cache.drop()
		e.past = slices.Delete(e.past, 0, 1)
	}
}

// lookAhead returns the cache of the epoch after one, and has it built. It
// returns nil if that epoch is over, or is the last.
func (e *epochs) lookAhead(from *epoch) *cache {
	e.mu.Lock()
	defer e.mu.Unlock()
	next, ok := e.spec.Rules.Epochs.Next(from.cache.epoch)
	if from != e.epoch || !ok {
		return nil
	}
	if e.next == nil {
		e.next = newCache(next)
		e.wake()
	}
	return e.next
}

// untilSteady returns how much longer the pool counts as alternating.
func (e *epochs) untilSteady() time.Duration {
	e.mu.Lock()
	defer e.mu.Unlock()
	return time.Until(e.returned.Add(alternation))
}

// unbuilt returns the cache to build now, or nil, and whether mining waits for it.
func (e *epochs) unbuilt() (_ *cache, needed bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	caches := []*cache{e.epoch.cache, e.next}
	for _, s := range e.past {
		caches = append(caches, s.cache)
	}
	for _, c := range caches {
		if c != nil && !c.isBuilt() && !c.dropped() {
			return c, c == e.epoch.cache
		}
	}
	return nil, false
}

// dropOld frees the caches of past epochs that the pool has not come back to.
func (e *epochs) dropOld() (dropped bool) {
	life := pastLife
	if e.untilSteady() > 0 {
		life = alternation
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, s := range e.past {
		if time.Since(s.ended) >= life && !s.cache.dropped() {
			s.cache.drop()
			dropped = true
		}
	}
	return dropped
}

// dropOthers frees every cache but the current epoch's, when memory is short.
func (e *epochs) dropOthers() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, s := range e.past {
		s.cache.drop()
	}
	if e.next != nil {
		e.next.drop()
	}
}

func (e *epochs) wake() {
	select {
	case e.changed <- struct{}{}:
	default:
	}
}
