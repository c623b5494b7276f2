package localpool

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// templatesPerBlock makes one job in four a clean one, which ends those before it.
const templatesPerBlock = 4

// A template is a made-up block template, from which all miners' jobs are made.
// It never changes.
type template struct {
	height   uint64
	previous [32]byte // the hash of the block before; jobs with another are stale
	salt     [32]byte // random, in place of its transactions
	time     uint32
	epoch    *epoch

	replaced chan struct{} // closed once there is a newer template
}

// An epoch is a stretch of blocks with one dataset, or with none.
type epoch struct {
	number int
	seed   work.Seed

	loaded  chan struct{} // closed once dataset is set
	dataset *kernels.Dataset
}

// await returns the epoch's dataset. Jobs go out before it is loaded, so that
// the pool and its miners build their caches at the same time.
func (e *epoch) await(ctx context.Context) (*kernels.Dataset, error) {
	select {
	case <-e.loaded:
		return e.dataset, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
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
	first, _ := c.newEpoch(config.Epoch) // the config has been checked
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

// runEpochs loads the first epoch's cache, and then each later one's before its
// epoch begins.
func (c *chain) runEpochs(ctx context.Context) error {
	current := c.latest.Load().epoch
	if err := c.load(ctx, current); err != nil || c.config.EpochInterval == 0 {
		return err
	}
	for {
		due := time.After(c.config.EpochInterval)
		next, err := c.newEpoch(current.number + 1)
		if err != nil {
			return err
		}
		if err := c.load(ctx, next); err != nil {
			return err
		}
		select {
		case <-due:
		case <-ctx.Done():
			return nil
		}
		c.config.Log.Info("pool has a new epoch", "epoch", next.number)
		c.startEpoch(next)
		current = next
	}
}

func (c *chain) newEpoch(number int) (_ *epoch, err error) {
	e := &epoch{number: number, loaded: make(chan struct{})}
	if c.config.Spec.Datasets == nil {
		close(e.loaded)
		return e, nil
	}
	e.seed, err = c.config.Spec.Rules.Seed(number)
	return e, err
}

func (c *chain) load(ctx context.Context, e *epoch) (err error) {
	if e.dataset, err = c.config.Spec.Datasets.Load(ctx, e.seed); err != nil {
		return fmt.Errorf("the pool's cache for epoch %d: %w", e.number, err)
	}
	close(e.loaded)
	return nil
}

// startEpoch starts the first block of an epoch.
func (c *chain) startEpoch(e *epoch) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inBlock = 0
	c.publish(template{height: uint64(e.number)*c.config.Spec.Rules.EpochLength + 1, previous: random(), epoch: e})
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
		c.inBlock = 0
		next.previous = random()
		// The height must not stray into the next epoch.
		if length := c.config.Spec.Rules.EpochLength; length == 0 || (next.height+1)%length != 0 {
			next.height++
		}
	}
	c.publish(next)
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
