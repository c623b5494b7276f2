package localpool

import (
	"context"
	"crypto/rand"
	"sync"
	"sync/atomic"
	"time"
)

// templatesPerBlock makes one job in four clean, so that it ends the earlier jobs.
const templatesPerBlock = 4

// A template is a made-up block template, from which all miners' jobs are made.
// It never changes.
type template struct {
	height   uint64
	previous [32]byte // the hash of the block before; jobs with another hash are stale
	salt     [32]byte // random, in place of the block's transactions
	time     uint32
	epoch    *epoch

	replaced chan struct{} // closed once there is a newer template
}

// A chain makes up templates, as a coin's node would give them to a real pool.
type chain struct {
	config Config
	latest atomic.Pointer[template]

	mu      sync.Mutex // held to make a template
	inBlock int        // how many templates the latest block has had
}

func newChain(config Config) *chain {
	c := &chain{config: config}
	first, _ := config.firstEpoch() // the config has been checked
	c.startEpoch(first)
	return c
}

// run moves the chain on until ctx ends, or a dataset cannot be built.
func (c *chain) run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	var templates sync.WaitGroup
	defer templates.Wait()
	defer cancel()
	templates.Go(func() { every(ctx, c.config.JobInterval, c.nextTemplate) })

	if c.config.Spec.Datasets != nil {
		if err := c.runEpochs(ctx); err != nil && ctx.Err() == nil {
			return err
		}
	}
	<-ctx.Done()
	return nil
}

// startEpoch starts the first block of an epoch.
func (c *chain) startEpoch(e *epoch) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inBlock = 0
	c.publish(template{height: e.firstHeight, previous: random(), epoch: e})
}

// endBlock makes every job so far stale.
func (c *chain) endBlock() {
	c.mu.Lock()
	c.inBlock = templatesPerBlock
	c.mu.Unlock()
	c.nextTemplate()
}

func (c *chain) nextTemplate() {
	c.mu.Lock()
	defer c.mu.Unlock()
	next := *c.latest.Load()
	// Coins belong to no block, so work on them never goes stale.
	if c.inBlock >= templatesPerBlock && !c.config.minted() {
		if c.endEpoch(&next) {
			return // The next epoch's first block follows.
		}
		c.inBlock = 0
		next.previous, next.height = random(), c.heightAfter(&next)
	}
	c.publish(next)
}

// heightAfter never strays into the next epoch, which only startEpoch begins.
func (c *chain) heightAfter(last *template) uint64 {
	if next, err := c.config.Spec.Rules.EpochAt(last.height + 1); err == nil && next == last.epoch.Epoch {
		return last.height + 1
	}
	return last.height
}

// endEpoch ends an epoch that has no height left, if the algorithm needs the height. It
// reports false if the epoch had ended before, and so still waits for its successor's cache.
func (c *chain) endEpoch(last *template) bool {
	return c.config.Spec.Rules.NeedsHeight && c.heightAfter(last) == last.height && last.epoch.end()
}

func (c *chain) publish(next template) {
	c.inBlock++
	next.salt, next.time, next.replaced = random(), uint32(time.Now().Unix()), make(chan struct{})
	if last := c.latest.Swap(&next); last != nil {
		close(last.replaced)
	}
}

func random() (bytes [32]byte) {
	rand.Read(bytes[:])
	return bytes
}

// every calls do at intervals until ctx ends.
func every(ctx context.Context, interval time.Duration, do func()) {
	for ticks := time.Tick(interval); ; do() {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}
