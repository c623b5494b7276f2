package main

import (
	"cmp"
	"errors"
	"log/slog"
	"runtime/debug"

	"github.com/lodeminer/lode/internal/app/config"
	"github.com/lodeminer/lode/internal/device/sensors"
	"github.com/lodeminer/lode/internal/miner"
	"github.com/lodeminer/lode/internal/miner/autotune"
	"github.com/lodeminer/lode/internal/source"
	"github.com/lodeminer/lode/internal/source/failover"
	"github.com/lodeminer/lode/internal/source/vault"
	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// minerFlags are those of a miner, wherever its jobs come from.
type minerFlags struct {
	deviceFlags       `group:"Devices"`
	config.Safety     `group:"Devices"`
	config.Monitoring `group:"Monitoring"`
	config.Coins      `group:"DETI coins"`
	config.Logging    `group:"Logging"`
}

func (f *minerFlags) check() error {
	_, badTag := work.NewCoin(f.Tag, "")
	return cmp.Or(f.deviceFlags.check(), f.CheckTemperatures(), badTag)
}

// mine runs a miner and its servers until a signal, a time limit or a failure.
// Whatever can be wrong with the settings is found before the log says a word.
// The source that connect returns is nil if coins are to be mined alone.
func (f *minerFlags) mine(a *app, spec *kernels.Spec, limit config.Seconds, connect func(*logs.Log) (source.Source, error)) error {
	limitGarbage(spec)
	ctx, stop := untilSignal()
	defer stop()
	found, err := f.find(ctx, spec)
	if err != nil || ctx.Err() != nil {
		return err
	}
	servers, err := listen(a, f.Monitoring)
	if err != nil {
		return err
	}
	defer servers.close()
	log, err := a.openLog(a.Stdout, f.Logging)
	if err != nil {
		return err
	}
	defer log.Close()
	source, err := connect(log)
	if err != nil {
		return err
	}
	source, storeRest, err := f.keepingCoins(spec, source, log.Logger)
	if err != nil {
		return err
	}

	log.Info("lode "+version, "algorithm", spec.Name)
	f.prepare(found, log.Logger)
	for _, problem := range found.Problems {
		a.problems.Raise(problem)
	}
	m := miner.NewRunner(miner.New(miner.Config{
		Spec:              spec,
		Devices:           found.Tune(spec, f.Kernel, f.Tuning, autotune.UserCache(false)),
		Source:            source,
		ContinueOnFailure: f.OnDeviceFailure == "continue",
		Sensors:           sensors.Reader(),
		TStop:             f.Tstop,
		TStart:            f.Tstart,
		TStopMemory:       f.TstopMemory,
		SerialDAG:         f.SerialDAG,
		Log:               log.Logger,
		ReportEvery:       f.LogInterval.Duration,
		Events:            log.Events,
		Version:           version,
		Problems:          a.problems,
	}))
	ctx, finish := withTimeLimit(ctx, limit)
	wait := servers.start(ctx, m, log.Logger)
	err = m.Run(ctx)
	finish()
	wait()
	return explainExit(err, storeRest(), log.Logger)
}

// explainExit logs why a miner gave up or could not store its coins, and picks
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

// keepingCoins puts the vault in front of the pools, or in their place, if the
// algorithm makes coins. The function is to be called when mining has ended.
func (f *minerFlags) keepingCoins(spec *kernels.Spec, pools source.Source, log *slog.Logger) (source.Source, func() error, error) {
	if !spec.Rules.Family.Traits().Minted {
		return pools, func() error { return nil }, nil
	}
	coins, err := vault.Open(f.Vault, log)
	if err != nil {
		return nil, nil, err
	}
	if pools != nil {
		return vault.Beside(coins, pools), coins.Finish, nil
	}
	alone, err := vault.Alone(coins, f.Tag)
	return alone, coins.Finish, err
}

// limitGarbage keeps the heap near the size of an algorithm's caches, or of the
// vault's index, which it could otherwise double before a collection.
func limitGarbage(spec *kernels.Spec) {
	if spec.Datasets != nil || spec.Rules.Family.Traits().Minted {
		debug.SetGCPercent(20)
	}
}
