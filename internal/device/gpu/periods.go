package gpu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/kernels"
)

const (
	// keptPeriods is enough for a pool that alternates between two chains: each
	// chain's period, and the next.
	keptPeriods = 4
	// compileWait is how long a search waits for its program before it returns
	// with nothing searched, as a sign of life. It fails if one compile, of any
	// period, has taken compileTimeout.
	compileWait    = 10 * time.Second
	compileTimeout = 2 * time.Minute
)

// periods holds a periodic kernel's programs. A goroutine compiles and proves the
// period that the lanes want and then the next, and unloads the oldest. A driver may
// make each of those steps wait for the launches in flight, so the lanes take none.
//
// Period 0 is not among them. It is the known answer's, so the engine keeps it
// with the kernel, and timing a kernel compiles nothing.
type periods struct {
	engine *engine
	kept   int // how many periods may stay loaded
	wake   chan struct{}
	stop   context.CancelFunc
	ended  chan struct{}

	mu         sync.Mutex
	list       []*period // the least recently used first
	current    uint64    // the period last asked for; 0 before any
	beforehand uint64    // how many periods to compile before the first search
	busySince  time.Time // when the compile in progress began; zero if there is none
	changed    chan struct{}
	err        error // of unloading a program
}

type period struct {
	number  uint64
	ahead   bool // its compile began before any lane asked for it
	program Program
	err     error // why there is no program
	users   int
}

func startPeriods(e *engine, precompile int) *periods {
	ctx, stop := context.WithCancel(context.Background())
	p := &periods{
		engine: e, kept: keptPeriods + precompile, beforehand: uint64(precompile),
		wake: make(chan struct{}, 1), stop: stop, ended: make(chan struct{}), changed: make(chan struct{}),
	}
	go p.run(ctx)
	return p
}

// acquire returns a period, which stays loaded until it is released. It returns
// nil if ctx ends first, or the wait is long.
func (p *periods) acquire(ctx context.Context, number uint64) (*period, error) {
	var patience <-chan time.Time
	for {
		found, changed, err := p.ask(number)
		if found != nil || err != nil {
			return found, err
		}
		if patience == nil {
			patience = time.After(compileWait)
		}
		select {
		case <-changed:
		case <-patience:
			return nil, nil
		case <-ctx.Done():
			return nil, nil
		}
	}
}

// ask returns a period if it is ready, and otherwise what to wait on.
func (p *periods) ask(number uint64) (_ *period, changed <-chan struct{}, _ error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	i, moved := p.index(number), number != p.current
	p.current = number
	// A period that failed ahead of time, or in an earlier visit, is compiled
	// again, since the cause may have passed.
	if i >= 0 && p.list[i].err != nil && (p.list[i].ahead || moved) {
		p.list, i = slices.Delete(p.list, i, i+1), -1
	}
	if moved || i < 0 {
		select {
		case p.wake <- struct{}{}:
		default:
		}
	}
	switch waiting := i < 0 || p.beforehand > 0; {
	case waiting && !p.busySince.IsZero() && time.Since(p.busySince) > compileTimeout:
		return nil, nil, fmt.Errorf("period %d has no program: the driver's compiler has hung for %v", number, compileTimeout)
	case waiting:
		return nil, p.changed, p.err
	}
	found := p.list[i]
	if err := cmp.Or(found.err, p.err); err != nil {
		return nil, nil, err
	}
	p.touch(number)
	p.touch(number + 1)
	found.users++
	return found, nil, nil
}

// touch makes a period the last to be unloaded.
func (p *periods) touch(number uint64) {
	if i := p.index(number); i >= 0 {
		touched := p.list[i]
		p.list = append(slices.Delete(p.list, i, i+1), touched)
	}
}

func (p *periods) release(used *period) {
	p.mu.Lock()
	defer p.mu.Unlock()
	used.users--
}

func (p *periods) index(number uint64) int {
	return slices.IndexFunc(p.list, func(known *period) bool { return known.number == number })
}

// run keeps to one thread, since the driver's compiler allocates with malloc, and
// glibc holds on to what is freed in an arena for each thread.
func (p *periods) run(ctx context.Context) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer close(p.ended)
	for ctx.Err() == nil {
		if next := p.missing(); next != nil {
			next.program, next.err = p.compile(next.number)
			p.add(next)
			p.unloadOldest()
			continue
		}
		select {
		case <-p.wake:
		case <-ctx.Done():
		}
	}
}

// missing returns the period to compile now, or nil.
func (p *periods) missing() *period {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.busySince = time.Time{}
	if p.current == 0 {
		return nil
	}
	for ahead := range max(p.beforehand, 2) {
		if p.index(p.current+ahead) < 0 {
			p.busySince = time.Now()
			return &period{number: p.current + ahead, ahead: ahead > 0}
		}
	}
	if p.beforehand > 0 {
		p.beforehand = 0
		p.announce()
	}
	return nil
}

func (p *periods) compile(number uint64) (Program, error) {
	began := time.Now()
	program, err := p.engine.driver.Load(InPeriod(p.engine.kernel, number))
	if errors.Is(err, backends.ErrUnfit) {
		err = errors.New(err.Error()) // The card is not unfit, since the next period may well compile.
	}
	if err == nil {
		if err = p.engine.prove(program, number); err != nil {
			err = errors.Join(err, program.Close())
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the program of period %d: %w", number, err)
	}
	p.engine.log.Debug("program compiled and proved", "period", number, "took", time.Since(began))
	return program, nil
}

func (p *periods) add(compiled *period) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.list = append(p.list, compiled)
	p.announce()
}

// announce wakes the lanes that wait.
func (p *periods) announce() {
	close(p.changed)
	p.changed = make(chan struct{})
}

func (p *periods) unloadOldest() {
	for old := p.takeOldest(); old != nil; old = p.takeOldest() {
		err := old.close()
		p.mu.Lock()
		p.err = cmp.Or(p.err, err)
		p.mu.Unlock()
	}
}

// takeOldest removes a period, if there are too many: never a period in use, the
// current one or the next. The subtraction is unsigned, so an earlier period counts
// as far away.
func (p *periods) takeOldest() *period {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.list, func(old *period) bool { return old.users == 0 && old.number-p.current > 1 })
	if i < 0 || len(p.list) <= p.kept {
		return nil
	}
	old := p.list[i]
	p.list = slices.Delete(p.list, i, i+1)
	return old
}

// close waits for the compile in progress, and unloads every program. No lane may
// be searching.
func (p *periods) close() (err error) {
	if p == nil {
		return nil
	}
	p.stop()
	<-p.ended
	for _, old := range p.list {
		err = cmp.Or(err, old.close())
	}
	return err
}

func (p *period) close() error {
	if p.program == nil {
		return nil
	}
	return p.program.Close()
}

// InPeriod returns a kernel with a period's program in its files, if it takes one.
func InPeriod(kernel kernels.GPUKernel, number uint64) kernels.GPUKernel {
	if kernel.Periodic != nil {
		kernel.Files = kernel.Periodic.Files(number)
	}
	return kernel
}
