package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"

	"github.com/lodeminer/lode/internal/app/agent"
	"github.com/lodeminer/lode/internal/app/config"
	"github.com/lodeminer/lode/internal/app/process"
	"github.com/lodeminer/lode/internal/app/web"
	"github.com/lodeminer/lode/internal/miner"
	"github.com/lodeminer/lode/internal/source/failover"
	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/kernels"
)

// A miningCommand is one that runs a miner.
type miningCommand interface {
	// settings checks all that can be checked without a device or a network.
	settings(*config.Invocation) (*agent.Settings, error)
}

// checkMiner refuses the settings that are wrong whichever devices are there.
func checkMiner(flags *config.Miner, spec *kernels.Spec) error {
	return cmp.Or(allBackends.CheckFlags(flags.DeviceFlags, spec), flags.Check(), checkServers(flags.Monitoring))
}

// mine runs a miner and its servers until a signal, a time limit or a failure.
// Whatever can be wrong with the settings is found before the log says a word.
func (a *app) mine(settings *agent.Settings, limit config.Seconds) error {
	ctx, stop := untilSignal()
	defer stop()
	hangups := process.Hangups(ctx)
	found, err := allBackends.Open(ctx, settings.Flags.DeviceFlags, settings.Spec)
	if err != nil {
		return unlessStopped(ctx, err)
	}
	servers, err := listen(a, settings.Flags.Monitoring)
	if err != nil {
		return err
	}
	defer servers.close()
	log := a.openLog(a.Stdout, settings.Flags.Logging)
	defer log.Close()

	ctx, finish := withTimeLimit(ctx, limit)
	defer finish()
	running, err := agent.Start(ctx, agent.Config{
		Version:  version,
		Backends: allBackends,
		Problems: a.problems,
		Reread:   a.reread,
		Hangups:  hangups,
		Log:      log,
		LogSettings: func(flags config.Logging) (logs.Options, []logs.Output) {
			return a.logSettings(a.Stdout, flags)
		},
	}, settings, found)
	if err != nil {
		return err
	}
	wait := servers.start(ctx, running, web.Control{Token: running.Token, Reload: running.Reload, AllowedHosts: running.AllowedHosts}, log)
	mining, storing := running.Run(ctx)
	finish()
	wait()
	if storing != nil {
		defer log.Drain()
	}
	return explainExit(mining, storing, log.Logger)
}

// unlessStopped drops the error of something that a signal has cut short.
func unlessStopped(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// reread parses the command line and the environment of the start once more, and
// so reads again the files that they name.
func (a *app) reread(running *config.Invocation) (_ *agent.Settings, needRestart []string, _ error) {
	invocation, err := config.Parse(newParser(a.Stdout, a.Stderr), a.args, a.environ)
	if err != nil {
		return nil, nil, err
	}
	needRestart = invocation.KeepFrom(running)
	settings, err := invocation.Selected().Target.Addr().Interface().(miningCommand).settings(invocation)
	return settings, needRestart, invocation.Locate(err)
}

// explainExit logs why a miner gave up or could not store its finds, and picks
// the exit code.
func explainExit(mining, storing error, log *slog.Logger) error {
	code := exitRestart
	switch {
	case mining == nil && storing == nil:
		return nil
	case mining == nil:
		code = exitFailed
	case errors.Is(mining, failover.ErrGaveUp):
		code = exitNoPool
	case errors.Is(mining, miner.ErrUnfit):
		code = exitConfig
	}
	for _, err := range []error{mining, storing} {
		if err != nil {
			log.Error(err.Error(), "exit_code", code)
		}
	}
	return exitError{code: code}
}
