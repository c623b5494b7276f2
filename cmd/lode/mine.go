package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/lodeminer/lode/internal/app/config"
	"github.com/lodeminer/lode/internal/app/rig"
	"github.com/lodeminer/lode/internal/source"
	"github.com/lodeminer/lode/internal/source/failover"
	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/stratum"
)

type mineCmd struct {
	config.Common
	Benchmark       bool `help:"Measure instead of mining, as lode bench does."`
	config.Pool     `group:"Pools"`
	config.Failover `group:"Failover"`
	minerFlags
}

func (c *mineCmd) Run(a *app) error {
	if c.Benchmark {
		bench := benchCmd{Common: c.Common, deviceFlags: c.deviceFlags, Logging: c.Logging}
		return bench.Run(a)
	}
	spec, targets, err := c.plan(a)
	if a.bare && c.Algo == "" && c.Config == "" { // nor does the environment ask for anything
		printOverview(a.Stderr, a.Model)
		fmt.Fprintln(a.Stderr, "lode --help lists the flags for mining, and lode COMMAND --help the others.")
		return exitError{code: exitConfig}
	}
	if err != nil {
		return err
	}
	return c.mine(a, spec, c.TimeLimit, func(log *logs.Log) (source.Source, error) {
		return c.failover(spec, targets, log.Logger, log.Dump())
	})
}

// plan checks all that can be checked without a device or a network, and
// returns the algorithm and its pools.
func (c *mineCmd) plan(a *app) (*kernels.Spec, []config.Target, error) {
	targets, err := a.Pools(c.Pool)
	if c.Algo == "" && len(targets) > 0 {
		c.Algo = targets[0].Algo
	}
	spec, unknown := findAlgorithm(c.Algo)
	switch {
	case unknown != nil:
		return nil, nil, unknown
	case err != nil:
		return nil, nil, err
	case c.Algo == "":
		return nil, nil, fmt.Errorf("no algorithm: give -a with %s", config.OneOf(algorithmNames()))
	}
	c.Algo = spec.Name
	targets = slices.DeleteFunc(targets, func(target config.Target) bool {
		own, _ := findAlgorithm(target.Algo)
		other := target.Algo != "" && own != spec
		if other {
			a.Warnings = append(a.Warnings, fmt.Sprintf("ignoring %s, a pool for %s: this process mines %s", target, target.Algo, spec.Name))
		}
		return other
	})
	if len(targets) == 0 && !spec.Rules.Family.Traits().Minted {
		return nil, nil, errors.New("no pool: give -o stratum+tcp://HOST:PORT -u WALLET, or try lode demo")
	}
	_, err = c.failover(spec, targets, slog.New(slog.DiscardHandler), nil)
	return spec, targets, cmp.Or(err, c.check())
}

// failover returns the source of the pools' jobs, or nil if there is no pool.
func (c *mineCmd) failover(spec *kernels.Spec, targets []config.Target, log, dump *slog.Logger) (source.Source, error) {
	if len(targets) == 0 {
		return nil, nil
	}
	var pools []stratum.Pool
	for _, target := range targets {
		pools = append(pools, target.Pool)
	}
	return failover.New(failover.Config{
		Pools:           pools,
		Rules:           spec.Rules,
		Agent:           agent(),
		Log:             log,
		Dump:            dump,
		ResponseTimeout: c.ResponseTimeout.Duration,
		FirstJobTimeout: c.FirstJobTimeout.Duration,
		JobTimeout:      c.Timeout.Duration,
		RetryPause:      c.RetryPause.Duration,
		ReturnDelay:     c.ReturnDelay.Duration,
		Attempts:        max(c.Retries+1, 0),
	})
}

type configCmd struct {
	Check configCheckCmd `cmd:"" help:"Check the settings of a mining run, and print them with the secrets masked."`
}

type configCheckCmd struct{ mineCmd }

func (c *configCheckCmd) Run(a *app) error {
	_, targets, err := c.plan(a)
	if err != nil {
		return err
	}
	c.Listen = cmp.Or(c.Listen, defaultListen)
	if len(c.Backend) == 0 {
		c.Backend = config.List{rig.Auto}
	}
	return a.WriteEffective(a.Stdout, targets)
}
