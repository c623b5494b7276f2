package main

import (
	"errors"

	"github.com/lodeminer/lode/internal/app/config"
	"github.com/lodeminer/lode/internal/app/settings"
	"github.com/lodeminer/lode/internal/localpool"
)

type poolCmd struct {
	config.Common
	Listen  settings.Address `default:"${poolListen}" placeholder:"HOST:PORT" help:"Serve Stratum over TCP, TLS and WebSocket, and HTTP getwork, on this one port (default ${default})."`
	TLSCert string           `placeholder:"FILE" help:"The certificate, in PEM (default: a self-signed one)."`
	TLSKey  string           `placeholder:"FILE" help:"Its private key."`

	settings.Jobs    `group:"Jobs"`
	settings.Coins   `group:"DETI coins"`
	settings.Logging `group:"Logging"`
}

func (c *poolCmd) Run(a *app) error {
	spec, err := findAlgorithm(c.Algo)
	if err != nil {
		return err
	}
	if c.Listen == settings.Off {
		return errors.New("a pool must listen: give --listen HOST:PORT, with port 0 for any free one")
	}
	ctx, stop := untilSignal()
	defer stop()
	log := a.openLog(a.Stdout, c.Logging)
	defer log.Close()

	pool := c.PoolConfig(spec, c.Coins, c.Logging)
	pool.Listen, pool.Log = string(c.Listen), log.Logger
	pool.CertFile, pool.KeyFile = c.TLSCert, c.TLSKey
	server, err := localpool.New(pool)
	if err != nil {
		return err
	}
	ctx, cancel := withTimeLimit(ctx, c.TimeLimit)
	defer cancel()
	return failed(server.Run(ctx))
}

type demoCmd struct {
	config.Common
	settings.Jobs `group:"Jobs"`
	config.Mining
}

func (c *demoCmd) Run(a *app) error {
	s, err := c.settings(a.Invocation)
	if err != nil {
		return err
	}
	return a.mine(s)
}

func (c *demoCmd) settings(inv *config.Invocation) (settings.Settings, error) {
	spec, err := findAlgorithm(c.Algo)
	c.AlwaysRun = true
	return inv.Settings(c.Common, c.Mining, settings.Miner{Algorithm: spec, Demo: &c.Jobs}), err
}
