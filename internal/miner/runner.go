package miner

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"github.com/lodeminer/lode/internal/status"
)

// maxHandover is how long a miner goes on while its successor has no job.
const maxHandover = 10 * time.Second

// A Runner runs a miner that can be replaced, as by one for another algorithm.
// The uptime, the counters and the operator's pauses go on. It is the
// [status.Rig] that servers hold; its other methods are for one goroutine.
type Runner struct {
	ctx     context.Context
	current atomic.Pointer[run]
}

// A run is a miner on a goroutine of its own.
type run struct {
	*Miner
	stop  context.CancelFunc
	ended chan struct{}
	err   error
}

// Start runs a miner until ctx ends or it is replaced.
func Start(ctx context.Context, config Config) *Runner {
	r := &Runner{ctx: ctx}
	r.current.Store(r.start(New(config)))
	return r
}

func (r *Runner) start(m *Miner) *run {
	ctx, stop := context.WithCancel(r.ctx)
	started := &run{Miner: m, stop: stop, ended: make(chan struct{})}
	go func() {
		defer close(started.ended)
		defer stop()
		started.err = m.Run(ctx)
	}()
	return started
}

// Replace starts another miner's source at once, and gives that miner the devices
// when it has a job, or after maxHandover. If it ends before that, the present
// one goes on, and the error says why. The present one may have ended already.
func (r *Runner) Replace(config Config) error {
	old := r.current.Load()
	next := r.start(newMiner(config, old.history))
	select {
	case <-next.gotJob:
	case <-time.After(maxHandover):
	case <-old.ended:
	case <-next.ended:
		return cmp.Or(next.err, r.ctx.Err())
	}
	old.stop()
	<-old.ended
	if err := r.ctx.Err(); err != nil {
		<-next.ended
		return err
	}
	r.current.Store(next) // first, so that no pause can go to the old miner unseen
	next.takeDevices()
	return nil
}

// Miner returns the present one.
func (r *Runner) Miner() *Miner { return r.current.Load().Miner }

// Ended is closed once the present miner has ended.
func (r *Runner) Ended() <-chan struct{} { return r.current.Load().ended }

// Err returns the result of the present miner's Run, once that has ended.
func (r *Runner) Err() error { return r.current.Load().err }

// Finish waits for the present miner to end, and returns the result of
// its [Miner.Run].
func (r *Runner) Finish() error {
	last := r.current.Load()
	<-last.ended
	return last.err
}

// Snapshot implements [status.Rig].
func (r *Runner) Snapshot() status.Snapshot { return r.Miner().Snapshot() }

// SetPaused implements [status.Rig].
func (r *Runner) SetPaused(device string, paused bool) error {
	before := r.Miner()
	err := before.SetPaused(device, paused)
	if after := r.Miner(); after != before { // it was replaced meanwhile
		return after.SetPaused(device, paused)
	}
	return err
}
