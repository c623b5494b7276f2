package tables

import (
	"slices"
	"sync"
	"time"

	"github.com/lodeminer/lode/internal/host/await"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

const (
	// A pool alternates if it has come back to an epoch within this time, as a pool
	// that switches coins does. Meanwhile past caches and tables are kept this long.
	alternation = 5 * time.Minute
	// pastLife is how long a past epoch's cache is kept while the pool does not alternate.
	pastLife = 30 * time.Second
	// maxPast is how many past epochs are remembered, and so bounds the caches.
	maxPast = 2
)

// Caches follows the epoch of one miner's jobs, and owns the host's caches: those of
// the current epoch, the next, and past epochs that the pool may come back to. It
// is safe for concurrent use.
type Caches struct {
	spec     *kernels.Spec
	perBlock bool          // The dataset is new at every block.
	changed  chan struct{} // wakes Run

	mu       sync.Mutex
	stay     *stay
	next     *cache     // nil until a device looks ahead
	past     []pastStay // oldest first
	returned time.Time  // when the pool last came back to an epoch
}

// A stay is a time for which the pool's jobs are of one epoch. Its scope ends with it.
type stay struct {
	await.Scope
	cache *cache // nil before the first job
	began time.Time
	ended time.Time // is set before the scope ends
	// sameSize ends when the pool moves to an epoch whose dataset has another size.
	sameSize await.Scope
	// previous is how long the pool last stayed in this epoch, or 0 if the epoch is new.
	previous time.Duration
}

func (s *stay) isReturn() bool { return s.previous > 0 }

type pastStay struct {
	cache  *cache // which may have been dropped
	ended  time.Time
	lasted time.Duration
}

// NewCaches returns the caches of an algorithm that has datasets. [Caches.Run] builds them.
func NewCaches(spec *kernels.Spec) *Caches {
	return &Caches{
		spec: spec, perBlock: spec.Rules.EpochIsHeight(), changed: make(chan struct{}, 1),
		stay: &stay{Scope: await.NewScope(), sameSize: await.NewScope()},
	}
}

// Epoch returns the number of the current epoch, or nil before the first job.
func (c *Caches) Epoch() *int {
	if cache := c.current().cache; cache != nil {
		return new(cache.epoch.Number)
	}
	return nil
}

func (c *Caches) current() *stay {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stay
}

// Enter makes an epoch the current one, and reports whether that is a change. It never
// waits for a build.
func (c *Caches) Enter(epoch work.Epoch) (changed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	old, now := c.stay, time.Now()
	if old.cache != nil && old.cache.epoch == epoch {
		return false
	}

	c.stay = &stay{Scope: await.NewScope(), began: now, sameSize: old.sameSize}
	if layout := c.spec.Datasets.Layout; old.cache == nil || layout(old.cache.epoch) != layout(epoch) {
		old.sameSize.End()
		c.stay.sameSize = await.NewScope()
	}
	var kept *cache
	if i := slices.IndexFunc(c.past, func(p pastStay) bool { return p.cache.epoch == epoch && now.Sub(p.ended) < alternation }); i >= 0 {
		kept, c.stay.previous, c.returned = c.past[i].cache, max(c.past[i].lasted, 1), now
		c.past = slices.Delete(c.past, i, i+1)
	}
	if old.cache != nil && epoch.Number < old.cache.epoch.Number && !c.perBlock {
		c.returned = now // A chain's long epochs only grow, so a step back is likely to be undone.
	}
	c.stay.cache = reuseCache(epoch, kept, c.next)
	if c.next != nil && c.next != c.stay.cache {
		c.next.drop()
	}
	c.next = nil
	c.leave(old, now)
	c.wake()
	return true
}

// reuseCache returns the first of the candidates that is of an epoch and has not
// been dropped, or else a new cache.
func reuseCache(epoch work.Epoch, candidates ...*cache) *cache {
	for _, candidate := range candidates {
		if candidate != nil && candidate.epoch == epoch && !candidate.dropped() {
			return candidate
		}
	}
	return newCache(epoch)
}

// leave ends a stay, and adds it to the past.
func (c *Caches) leave(old *stay, now time.Time) {
	old.ended = now
	old.End()
	if old.cache == nil {
		return
	}
	// Heights fall at a reorganisation or a change of pool, which is no alternation.
	if c.perBlock {
		old.cache.drop()
		return
	}
	// Caches are built one at a time, so an unfinished cache would delay the new
	// epoch's. It is finished only if the pool is known to come back to it.
	if !old.cache.isBuilt() && !old.isReturn() {
		old.cache.drop()
	}
	c.past = append(c.past, pastStay{old.cache, now, now.Sub(old.began)})
	if len(c.past) > maxPast {
		c.past[0].cache.drop()
		c.past = slices.Delete(c.past, 0, 1)
	}
}

// lookAhead returns the cache of the epoch that follows a stay, and has it built. It
// returns nil if the stay is over, or no epoch follows.
func (c *Caches) lookAhead(from *stay) *cache {
	c.mu.Lock()
	defer c.mu.Unlock()
	next, ok := c.spec.Rules.Epochs.Next(from.cache.epoch)
	if from != c.stay || !ok {
		return nil
	}
	if c.next == nil {
		c.next = newCache(next)
		c.wake()
	}
	return c.next
}

// untilSteady returns how much longer the pool counts as alternating.
func (c *Caches) untilSteady() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Until(c.returned.Add(alternation))
}

// unbuilt returns the cache to build now, or nil, and whether mining waits for it.
func (c *Caches) unbuilt() (_ *cache, needed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, cache := range append([]*cache{c.stay.cache}, c.others()...) {
		if cache != nil && !cache.isBuilt() && !cache.dropped() {
			return cache, cache == c.stay.cache
		}
	}
	return nil, false
}

// others lists every cache but the current epoch's. It needs the lock.
func (c *Caches) others() (caches []*cache) {
	if c.next != nil {
		caches = append(caches, c.next)
	}
	for _, past := range c.past {
		caches = append(caches, past.cache)
	}
	return caches
}

// dropOld frees the caches of past epochs that the pool has not come back to.
func (c *Caches) dropOld() (dropped bool) {
	life := pastLife
	if c.untilSteady() > 0 {
		life = alternation
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, past := range c.past {
		if time.Since(past.ended) >= life && !past.cache.dropped() {
			past.cache.drop()
			dropped = true
		}
	}
	return dropped
}

// dropOthers frees every cache but the current epoch's.
func (c *Caches) dropOthers() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, cache := range c.others() {
		cache.drop()
	}
}

func (c *Caches) dropAll() {
	c.dropOthers()
	if cache := c.current().cache; cache != nil {
		cache.drop()
	}
}

func (c *Caches) wake() {
	select {
	case c.changed <- struct{}{}:
	default:
	}
}
