// Package miner keeps devices searching a source's jobs.
//
//	source ─ Job ─▶ manager ─ Batch ─▶ lane ─ nonces ─▶ host check ─ Share ─▶ source
//
// Each device has a supervisor, which opens it and restarts it when it fails.
// Supervisors never call a device themselves. They watch the goroutines that
// do, and abandon one that hangs.
package miner

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lodeminer/lode/internal/source"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/stratum"
	"github.com/lodeminer/lode/work"
)

// The errors with which [Miner.Run] ends for want of devices.
var (
	// ErrRestart means that a new process may succeed where this one failed.
	ErrRestart = errors.New("lode needs a restart")
	// ErrUnfit means that no device could ever mine with these settings.
	ErrUnfit = errors.New("no device can mine")
)

// Stopping takes at most the sum of these, whatever hangs.
const (
	handOverGrace = 250 * time.Millisecond  // for devices to hand over their last shares
	settleGrace   = 1350 * time.Millisecond // for the source to settle them, and devices to close
)

// Config says what to mine, on what, and for whom.
type Config struct {
	Spec   *kernels.Spec
	Source source.Source
	Settings

	// Sensors, if not nil, reads the card at a PCI address. It may be slow.
	Sensors  func(pci string) status.Sensors
	Observer Observer // may be nil

	Log     *slog.Logger          // may be nil
	Events  func() []status.Event // for snapshots, like Version; may be nil
	Version string
	// Problems are those of the process and of devices that were not found, for
	// the rig's health. It may be nil.
	Problems *status.Problems

	// In a Benchmark a device gets one chance, the next epoch is not prepared,
	// and the log has no health or shares.
	Benchmark bool
}

// A Miner is a [source.Sink] and a [status.Rig].
type Miner struct {
	config  Config // but for its Settings, which lineup has
	lineup  atomic.Pointer[lineup]
	log     *slog.Logger
	history *history
	manager *work.Manager
	epochs  *epochs
	shares  *shareStats

	problems  problems
	exhausted atomic.Pointer[work.Job] // the last job whose nonces ran out
	building  chan struct{}            // holds the one build of SerialDAG

	gotJob     chan struct{} // closed at the first
	hasDevices chan struct{} // closed once no other miner has them
	proven     atomic.Bool
	// firstSearch is when this miner began to hash, and the algorithm's count then.
	firstSearch atomic.Pointer[sample]
	ended       atomic.Pointer[time.Time]
	// halt carries the reason for which the miner cannot go on.
	halt chan error

	jobMu sync.Mutex // keeps the epoch and the manager on the same job
}

// New returns a miner that has not yet touched its devices.
func New(config Config) *Miner {
	m := newMiner(config, newHistory(config.Spec.Name))
	m.takeDevices()
	return m
}

// newMiner returns one whose Run leaves the devices alone until takeDevices.
func newMiner(config Config, history *history) *Miner {
	log := cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	shareLog := log
	if config.Benchmark {
		shareLog = slog.New(slog.DiscardHandler)
	}
	m := &Miner{
		config:     config,
		log:        log,
		history:    history,
		manager:    work.NewManager(),
		epochs:     newEpochs(config.Spec),
		shares:     history.statsOf(config.Spec.Name, newShareStats(config.Spec.Name, shareLog)),
		building:   make(chan struct{}, 1),
		gotJob:     make(chan struct{}),
		hasDevices: make(chan struct{}),
		halt:       make(chan error, 1),
	}
	m.lineup.Store(&lineup{replaced: make(chan struct{})})
	m.Configure(config.Settings)
	return m
}

func (m *Miner) takeDevices() {
	m.history.switchTo(m.config.Spec.Name)
	for _, d := range m.devices() {
		d.followOperator()
	}
	close(m.hasDevices)
}

// Run mines until ctx ends, and then returns nil within two seconds. It ends
// sooner with [ErrRestart], [ErrUnfit] or the source's error. Call it once.
func (m *Miner) Run(ctx context.Context) error {
	// The source outlives the devices, so that it gets their last shares.
	submitting, stopSource := context.WithCancel(context.WithoutCancel(ctx))
	defer stopSource()
	mining, stopMining := context.WithCancel(ctx)
	defer stopMining()

	sourceDone := spawn(func() { m.stop(m.config.Source.Run(submitting, m)) })
	devicesDone := spawn(func() { m.buildCaches(mining) }, func() { m.mine(mining, submitting) })

	var err error
	select {
	case <-ctx.Done():
	case err = <-m.halt:
	}
	if err != nil && !m.config.Benchmark && isClosed(m.hasDevices) {
		m.logHealth(m.Snapshot()) // the cures are needed most now
	}
	m.ended.Store(new(time.Now()))
	stopMining()
	await(devicesDone, handOverGrace)
	stopSource()
	await(spawn(func() { <-sourceDone; <-devicesDone }), settleGrace)
	return err
}

// mine runs the devices and the monitor of their health, once the devices are its own.
func (m *Miner) mine(mining, submitting context.Context) {
	select {
	case <-m.hasDevices:
	case <-mining.Done():
		return
	}
	var running sync.WaitGroup
	defer running.Wait()
	if !m.config.Benchmark {
		running.Go(func() { m.monitor(mining) })
	}
	m.runDevices(mining, submitting)
}

// stop ends the run. The first reason stands.
func (m *Miner) stop(reason error) {
	select {
	case m.halt <- reason:
	default:
	}
}

// SetJob implements [source.Sink].
func (m *Miner) SetJob(job *work.Job) {
	m.jobMu.Lock()
	defer m.jobMu.Unlock()
	if job != nil {
		m.epochs.enter(job.Epoch)
	}
	m.manager.Set(job)
	if job != nil && !isClosed(m.gotJob) {
		close(m.gotJob)
	}
}

// Judge implements [source.Sink].
func (m *Miner) Judge(verdict stratum.Verdict) {
	rules := m.config.Spec.Rules
	m.shares.record(status.Result(verdict.Outcome), verdict, logs.NewDifficulty(rules, rules.Difficulty(verdict.Share.Hash)))
}
