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

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/miner/autotune"
	"github.com/lodeminer/lode/internal/source"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/kernels"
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
	Spec    *kernels.Spec
	Devices []Device // at least one
	Source  source.Source

	// ContinueOnFailure is whether to mine on without a device that cannot be recovered.
	ContinueOnFailure bool

	// Sensors, if not nil, reads the card at a PCI address. It may be slow.
	Sensors func(pci string) status.Sensors
	// A card rests from when it reaches TStop, in Celsius, until it has cooled to
	// TStart. With a TStop of 0 it never does; TStart defaults to 10 below it.
	TStop, TStart float64
	// TStopMemory is the same for a card's memory, which must cool by 10.
	TStopMemory float64
	// SerialDAG lets only one card build a dataset at a time, and none ahead of time.
	SerialDAG bool

	Log         *slog.Logger          // may be nil
	ReportEvery time.Duration         // how often to log the rates; 0 for never
	Events      func() []status.Event // for snapshots, like Version; may be nil
	Version     string
	// Problems are those of the process and of devices that were not found, for
	// the rig's health. It may be nil.
	Problems *status.Problems

	// In a Benchmark a device gets one chance, the next epoch is not prepared,
	// and the log has no summary, health or shares.
	Benchmark bool
}

// A Device is one to mine on, with its settings.
type Device struct {
	backends.Device
	Options backends.Options
	// Autotune, if not nil, has the kernel chosen by timing, unless Options names one.
	Autotune *autotune.Cache
}

// A Miner is a [source.Sink] and a [status.Miner].
type Miner struct {
	config  Config
	log     *slog.Logger
	started time.Time
	devices []*device
	manager *work.Manager
	epochs  *epochs
	shares  *shareStats

	problems problems
	monitor  *monitor
	building chan struct{} // holds the one build of SerialDAG

	firstSearch atomic.Pointer[time.Time]
	credited    atomic.Uint64            // all devices' hashes, as of the last accepted share
	exhausted   atomic.Pointer[work.Job] // the last job whose nonces ran out
	// halt carries the reason for which the miner cannot go on.
	halt chan error

	jobMu sync.Mutex // keeps the epoch and the manager on the same job
}

// New returns a miner that has not yet touched its devices.
func New(config Config) *Miner {
	log := cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	m := &Miner{
		config:  config,
		log:     log,
		started: time.Now(),
		manager: work.NewManager(),
		epochs:  newEpochs(config.Spec),
		shares:  newShareStats(log),
		halt:    make(chan error, 1),

		problems: problems{ends: make(map[problemKey]time.Time)},
		building: make(chan struct{}, 1),
	}
	m.monitor = newMonitor(m)
	if config.Benchmark {
		m.shares.log = slog.New(slog.DiscardHandler)
	}
	for _, hardware := range config.Devices {
		m.devices = append(m.devices, newDevice(m, hardware))
	}
	return m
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
	devicesDone := spawn(m.routines(mining, submitting)...)

	var err error
	select {
	case <-ctx.Done():
	case err = <-m.halt:
	}
	if err != nil && !m.config.Benchmark {
		m.monitor.logProblems(m.Snapshot().Health.Problems) // their cures are needed most now
	}
	ended := time.Now()
	stopMining()
	await(devicesDone, handOverGrace)
	stopSource()
	await(spawn(func() { <-sourceDone; <-devicesDone }), settleGrace)

	if !m.config.Benchmark {
		m.shares.logBursts()
		m.summarize(ended)
	}
	return err
}

// routines returns everything that runs beside the source.
func (m *Miner) routines(mining, submitting context.Context) []func() {
	routines := []func(){
		func() { m.buildCaches(mining) },
		func() { m.report(mining) },
	}
	if !m.config.Benchmark {
		routines = append(routines, func() { m.monitor.run(mining) })
	}
	for _, d := range m.devices {
		routines = append(routines,
			func() { (&supervisor{device: d}).run(mining, submitting) },
			func() { newGuard(d).run(mining) })
	}
	return routines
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
		if err := m.epochs.enter(job.Seed); err != nil {
			m.log.Warn("job ignored", "error", err)
			return
		}
	}
	m.manager.Set(job)
}

// Judge implements [source.Sink].
func (m *Miner) Judge(verdict source.Verdict) {
	rules := m.config.Spec.Rules
	m.shares.record(verdict, logs.NewDifficulty(rules, rules.Difficulty(verdict.Share.Hash)))
	if verdict.Result == status.Accepted {
		m.credited.Store(m.hashes())
	}
}

func (m *Miner) hashes() (total uint64) {
	for _, d := range m.devices {
		total += d.hashes.Load()
	}
	return total
}
