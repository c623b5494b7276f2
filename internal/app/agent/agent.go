// Package agent is a mining process as a whole. It wires settings to a miner and
// its source of jobs, and changes them while they run.
package agent

import (
	"context"
	"errors"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/lodeminer/lode/internal/app/hardware"
	"github.com/lodeminer/lode/internal/app/hook"
	"github.com/lodeminer/lode/internal/app/settings"
	"github.com/lodeminer/lode/internal/device/sensors"
	"github.com/lodeminer/lode/internal/miner"
	"github.com/lodeminer/lode/internal/rig/autotune"
	"github.com/lodeminer/lode/internal/source"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/internal/status/report"
	"github.com/lodeminer/lode/kernels"
)

// Config is what an agent needs of its process.
type Config struct {
	Version   string
	UserAgent string // the name that pools are given
	Backends  hardware.Backends
	Problems  *status.Problems

	// Reread reads the settings again, and returns what [settings.Reload] makes of them, checked.
	Reread func(running settings.Settings) (next settings.Settings, needRestart []string, _ error)
	// Hangups asks for a reload.
	Hangups <-chan struct{}

	Log *logs.Log
	// LogSettings returns fresh outputs for what the flags name.
	LogSettings func(settings.Logging) (logs.Options, []logs.Output)
}

// A plan is settings, with the devices that they chose.
type plan struct {
	settings.Settings
	devices *hardware.Selection
}

// miner returns the one miner that a process has.
func (p plan) miner() settings.Miner { return p.Miners[0] }

// An Agent is the [status.Rig] of a process. Only Run touches the fields below stopped.
type Agent struct {
	config   Config
	runner   *miner.Runner
	hook     *hook.Hook
	access   atomic.Pointer[settings.Monitoring]
	requests chan request
	stopped  chan struct{} // closed once no request will be taken

	sources   sources
	sensors   func(pci string) status.Sensors
	gcPercent int // the process's own
	current   plan
	// fallback is the last plan known to work, for when a newer one does not.
	fallback *plan
	pending  *pendingReload
	// maxBlocked is the constant, but for tests.
	maxBlocked time.Duration
}

// Start begins to mine on a rig, until ctx ends. Run must follow, unless it fails.
func Start(ctx context.Context, c Config, s settings.Settings, found *hardware.Selection) (*Agent, error) {
	a := &Agent{
		config:   c,
		hook:     hook.New(c.Log.Logger),
		requests: make(chan request),
		stopped:  make(chan struct{}),
		sources:  newSources(c.Log, c.UserAgent),
		sensors:  sensors.Reader(),

		maxBlocked: maxBlocked,
	}
	a.gcPercent = debug.SetGCPercent(100) // the only way to read it; adopt sets it
	first := plan{s, found}
	jobs, err := a.sources.open(first)
	if err != nil {
		return nil, errors.Join(err, a.sources.close())
	}
	c.Log.Info("lode "+c.Version, "algorithm", first.miner().Algorithm.Name)
	found.Announce(first.miner().Tuning, s.CPUAffinity, c.Log.Logger)
	hardware.Schedule(s.Scheduling, c.Log.Logger)
	a.adopt(first)
	a.sources.use(jobs)
	a.runner = miner.Start(ctx, a.minerConfig(first, jobs))
	return a, nil
}

// Run takes reloads until the mining ends. It returns the miner's error, and the
// error of coins or blocks that could not be stored.
func (a *Agent) Run(ctx context.Context) (mining, storing error) {
	for a.step(ctx) {
	}
	a.answer(errStopping)
	close(a.stopped)
	storing = a.sources.close() // first, so that the summary has the last verdicts
	mining = a.runner.Finish()
	report.Summarize(a.config.Log, a.Snapshot())
	if mining != nil {
		a.hook.Wait(ctx) // it may be about to tell the operator why
	}
	a.hook.Close()
	return mining, storing
}

// step waits for one event, and reports whether the mining goes on.
func (a *Agent) step(ctx context.Context) bool {
	var poll <-chan time.Time
	if a.pending != nil {
		poll = time.After(pollEvery)
	} else if a.onTrial() {
		poll = time.After(time.Second)
	}
	select {
	case <-a.config.Hangups:
		a.reload(ctx, request{})
	case r := <-a.requests:
		a.reload(ctx, r)
	case <-poll:
		a.fallBackIfBlocked()
	case <-a.runner.Ended():
		err := a.runner.Err()
		noDevice := errors.Is(err, miner.ErrUnfit) || errors.Is(err, miner.ErrRestart)
		return noDevice && !a.runner.Miner().Proven() && a.fallback != nil && a.fallBack(err)
	}
	if a.pending != nil && ctx.Err() == nil && (!a.runner.Miner().Starting() || time.Now().After(a.pending.deadline)) {
		a.answer(nil)
	}
	return true
}

// adopt applies all of a plan that is neither the miner's, the running source's nor the log's.
func (a *Agent) adopt(p plan) {
	a.access.Store(&p.Monitoring)
	a.sources.listNodes(p)
	a.hook.Configure(p.Hook, p.HookTimeout)
	debug.SetGCPercent(GCPercent(p.miner().Algorithm, a.gcPercent))
	for _, problem := range p.devices.Problems {
		a.config.Problems.Raise(problem)
	}
	if a.current.devices != nil {
		for _, problem := range a.current.devices.Problems {
			if !slices.ContainsFunc(p.devices.Problems, problem.Same) {
				a.config.Problems.Clear(problem.Code, problem.Subject)
			}
		}
	}
	a.current = p
}

// GCPercent keeps the heap near the size of an algorithm's caches, or of the
// vault's index, which it could otherwise double before a collection.
func GCPercent(spec *kernels.Spec, usual int) int {
	if spec.Datasets != nil || spec.Rules.Minted {
		return 20
	}
	return usual
}

func (a *Agent) minerConfig(p plan, jobs source.Source) miner.Config {
	return miner.Config{
		Spec:     p.miner().Algorithm,
		Source:   jobs,
		Settings: p.minerSettings(a.config.Log.Logger),
		Sensors:  a.sensors,
		Observer: a.hook,
		Log:      a.config.Log.Logger,
		Events:   a.config.Log.Events,
		Version:  a.config.Version,
		Problems: a.config.Problems,
	}
}

func (p plan) minerSettings(log *slog.Logger) miner.Settings {
	m := p.miner()
	return miner.Settings{
		Devices:           p.devices.Tune(m.Algorithm, m.Hardware, p.CPUAffinity, autotune.UserCache(false)),
		ContinueOnFailure: p.OnDeviceFailure == "continue",
		Heat:              p.devices.HeatLimits(m.Heat, log),
		SerialDAG:         p.SerialDAG,
	}
}

// Token returns the API's present token, or "" if control is off.
func (a *Agent) Token() string { return string(a.access.Load().APIToken) }

// AllowedHosts returns the names that --allow-host gives at present.
func (a *Agent) AllowedHosts() []string { return a.access.Load().AllowHost }

// Snapshot implements [status.Rig].
func (a *Agent) Snapshot() status.Snapshot { return a.runner.Snapshot() }

// SetPaused implements [status.Rig].
func (a *Agent) SetPaused(device string, paused bool) error {
	return a.runner.SetPaused(device, paused)
}
