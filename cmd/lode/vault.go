package main

import (
	"errors"
	"log/slog"

	"github.com/lodeminer/lode/internal/app/config"
	"github.com/lodeminer/lode/internal/source/vault"
)

type vaultCmd struct {
	Verify vaultVerifyCmd `cmd:"" help:"Name every bad record."`
	Stats  vaultStatsCmd  `cmd:"" help:"Show a histogram of the coins' values."`
	Merge  vaultMergeCmd  `cmd:"" help:"Add the coins of some vaults to one, each once."`
}

type vaultFiles struct {
	config.File
	Vault string   `default:"${vault}" placeholder:"FILE" help:"The vault to read if none is named (default ${default})."`
	Files []string `arg:"" optional:"" name:"file" help:"The vaults to read."`
}

func (f vaultFiles) paths() []string {
	if len(f.Files) == 0 {
		return []string{f.Vault}
	}
	return operandFiles(f.Files)
}

type vaultVerifyCmd struct{ vaultFiles }

func (c *vaultVerifyCmd) Run(a *app) error { return failed(vault.Verify(a.Stdout, c.paths())) }

type vaultStatsCmd struct{ vaultFiles }

func (c *vaultStatsCmd) Run(a *app) error { return failed(vault.Stats(a.Stdout, c.paths())) }

type vaultMergeCmd struct {
	config.File
	Vault string   `short:"o" aliases:"output" default:"${vault}" placeholder:"FILE" help:"The vault to add to, which is created if need be (default ${default})."`
	Files []string `arg:"" optional:"" name:"file" help:"The vaults to read. None is changed."`
}

func (c *vaultMergeCmd) Run(a *app) error {
	if len(c.Files) == 0 {
		return errors.New("name the vaults to merge, as in lode vault merge a.txt b.txt -o all.txt")
	}
	into, err := vault.Open(c.Vault, slog.New(slog.NewTextHandler(a.Stderr, nil)))
	if err != nil {
		return failed(err)
	}
	return failed(vault.Merge(a.Stdout, into, operandFiles(c.Files)))
}
