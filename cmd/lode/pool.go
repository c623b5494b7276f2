package main

import (
	"errors"
	"log/slog"

	"github.com/lodeminer/lode/internal/app/agent"
	"github.com/lodeminer/lode/internal/app/config"
	"github.com/lodeminer/lode/internal/localpool"
	"github.com/lodeminer/lode/internal/source/failover"
	"github.com/lodeminer/lode/kernels"
)

// jobFlags say what a local pool hands out.
type jobFlags struct {
	Difficulty    float64        `aliases:"diff" placeholder:"N" help:"Fix the difficulty (default: it varies, unless a password says d=N)."`
	ShareInterval config.Seconds `default:"${shareInterval}" placeholder:"SECONDS" help:"Vary it to give each miner a share this often (default ${default})."`
	JobInterval   config.Seconds `default:"${jobInterval}" placeholder:"SECONDS" help:"The time between jobs (default ${default})."`
	Epoch         int            `placeholder:"N" help:"The epoch, for an algorithm with a dataset (default 0)."`
	EpochInterval config.Seconds `placeholder:"SECONDS" help:"Move to the next epoch this often (default: never, or for ProgPoW when the height does)."`
	Height        uint64         `placeholder:"N" help:"For ProgPoW, the height to start at, in place of --epoch. It rises with every fourth job."`
}

func (f jobFlags) config(spec *kernels.Spec, coins config.Coins, log *slog.Logger) localpool.Config {
	return localpool.Config{
		Spec:          spec,
		Difficulty:    f.Difficulty,
		ShareInterval: f.ShareInterval.Duration,
		JobInterval:   f.JobInterval.Duration,
		Epoch:         f.Epoch,
		EpochInterval: f.EpochInterval.Duration,
		Height:        f.Height,
		Vault:         coins.Vault,
		Tag:           coins.Tag,
		Log:           log,
	}
}

type poolCmd struct {
	config.Common
	Listen  config.Address `default:"${poolListen}" placeholder:"HOST:PORT" help:"Serve Stratum over TCP, TLS and WebSocket, and HTTP getwork, on this one port (default ${default})."`
	TLSCert string         `placeholder:"FILE" help:"The certificate, in PEM (default: a self-signed one)."`
	TLSKey  string         `placeholder:"FILE" help:"Its private key."`

	jobFlags       `group:"Jobs"`
	config.Coins   `group:"DETI coins"`
	config.Logging `group:"Logging"`
}

func (c *poolCmd) Run(a *app) error {
	spec, err := findAlgorithm(c.Algo)
	if err != nil {
		return err
	}
	if c.Listen == config.Off {
		return errors.New("a pool must listen: give --listen HOST:PORT, with port 0 for any free one")
	}
	ctx, stop := untilSignal()
	defer stop()
	log := a.openLog(a.Stdout, c.Logging)
	defer log.Close()

	settings := c.config(spec, c.Coins, log.Logger)
	settings.Listen, settings.ReportInterval = string(c.Listen), c.LogInterval.Duration
	settings.CertFile, settings.KeyFile = c.TLSCert, c.TLSKey
	server, err := localpool.New(settings)
	if err != nil {
		return err
	}
	ctx, cancel := withTimeLimit(ctx, c.TimeLimit)
	defer cancel()
	return failed(server.Run(ctx))
}

type demoCmd struct {
	config.Common
	jobFlags `group:"Jobs"`
	config.Miner
}

func (c *demoCmd) Run(a *app) error {
	settings, err := c.settings(a.Invocation)
	if err != nil {
		return err
	}
	return a.mine(settings, c.TimeLimit)
}

func (c *demoCmd) settings(invocation *config.Invocation) (*agent.Settings, error) {
	spec, err := findAlgorithm(c.Algo)
	if err == nil {
		err = checkMiner(&c.Miner, spec)
	}
	if err != nil {
		return nil, err
	}
	c.Algo, c.AlwaysRun = spec.Name, true
	pool := c.config(spec, c.Coins, nil)
	pool.ReportInterval = c.LogInterval.Duration
	return &agent.Settings{
		Invocation: invocation, Flags: &c.Miner, Spec: spec, OwnPool: &pool,
		Pools: failover.Config{Rules: spec.Rules, Agent: userAgent(), JobTimeout: failover.DefaultJobTimeout + c.JobInterval.Duration},
	}, nil
}
