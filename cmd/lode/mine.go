package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/lodeminer/lode/internal/app/agent"
	"github.com/lodeminer/lode/internal/app/config"
	"github.com/lodeminer/lode/internal/app/hardware"
	"github.com/lodeminer/lode/internal/source/failover"
	"github.com/lodeminer/lode/kernels"
)

type mineCmd struct {
	config.Common
	Benchmark       bool `help:"Measure instead of mining, as lode bench does."`
	config.Pool     `group:"Pools"`
	config.Failover `group:"Failover"`
	config.Miner
}

func (c *mineCmd) Run(a *app) error {
	if c.Benchmark {
		bench := benchCmd{Common: c.Common, DeviceFlags: c.DeviceFlags, Logging: c.Logging}
		return bench.Run(a)
	}
	settings, err := c.settings(a.Invocation)
	if len(a.args) == 0 && c.Algo == "" && c.Config == "" { // nor does the environment ask for anything
		printOverview(a.Stderr, a.Model)
		fmt.Fprintln(a.Stderr, "lode --help lists the flags for mining, and lode COMMAND --help the others.")
		return exitError{code: exitConfig}
	}
	if err != nil {
		return err
	}
	return a.mine(settings, c.TimeLimit)
}

func (c *mineCmd) settings(invocation *config.Invocation) (*agent.Settings, error) {
	spec, targets, err := c.plan(invocation)
	if err != nil {
		return nil, err
	}
	return &agent.Settings{Invocation: invocation, Flags: &c.Miner, Spec: spec, Pools: c.failover(spec, targets), BlockDir: c.BlockDir}, nil
}

// plan checks all that can be checked without a device or a network, and
// returns the algorithm and its pools.
func (c *mineCmd) plan(inv *config.Invocation) (*kernels.Spec, []config.Target, error) {
	targets, err := inv.Pools(c.Pool, c.Algo)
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
			inv.Warnings = append(inv.Warnings, fmt.Sprintf("ignoring %s, a pool for %s: this process mines %s", target, target.Algo, spec.Name))
		}
		return other
	})
	if len(targets) == 0 && !spec.Rules.Minted {
		return nil, nil, errors.New("no pool: give -o stratum+tcp://HOST:PORT -u WALLET, or try lode demo")
	}
	if len(targets) > 0 {
		_, err = failover.New(c.failover(spec, targets))
	}
	return spec, targets, cmp.Or(err, checkMiner(&c.Miner, spec))
}

func (c *mineCmd) failover(spec *kernels.Spec, targets []config.Target) failover.Config {
	return failover.Config{
		Upstreams:       upstreams(spec, targets),
		Rules:           spec.Rules,
		Agent:           userAgent(),
		ResponseTimeout: c.ResponseTimeout.Duration,
		FirstJobTimeout: c.FirstJobTimeout.Duration,
		JobTimeout:      c.Timeout.Duration,
		RetryPause:      c.RetryPause.Duration,
		ReturnDelay:     c.ReturnDelay.Duration,
		Attempts:        max(c.Retries+1, 0),
	}
}

type configCmd struct {
	Check configCheckCmd `cmd:"" help:"Check the settings of a mining run, and print them with the secrets masked."`
}

type configCheckCmd struct{ mineCmd }

func (c *configCheckCmd) Run(a *app) error {
	spec, targets, err := c.plan(a.Invocation)
	if err == nil {
		err = checkVault(c.Coins, spec)
	}
	if err != nil {
		return err
	}
	c.Listen = cmp.Or(c.Listen, defaultListen)
	if len(c.Backend) == 0 {
		c.Backend = config.List{hardware.Auto}
	}
	return a.WriteEffective(a.Stdout, targets)
}
