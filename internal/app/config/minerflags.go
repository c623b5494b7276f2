package config

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"

	"github.com/lodeminer/lode/work"
)

// Miner is the flags of a miner, wherever its jobs come from.
type Miner struct {
	DeviceFlags `group:"Devices"`
	Safety      `group:"Devices"`
	Monitoring  `group:"Monitoring"`
	Hooks       `group:"Monitoring"`
	Coins       `group:"DETI coins"`
	Logging     `group:"Logging"`
}

// Hooks says what to run when something happens.
type Hooks struct {
	Hook        string  `placeholder:"PROGRAM" help:"Run this when an algorithm starts, around each DAG build, and when a problem begins or ends."`
	HookTimeout Seconds `default:"10s" placeholder:"SECONDS" help:"Kill it after this long (default ${default})."`
}

// Check refuses values that cannot work, as far as that shows without a device.
func (m *Miner) Check() error {
	_, badTag := work.NewCoin(m.Tag, "")
	return cmp.Or(m.CheckRanges(), m.checkTemperatures(m.Devices), Wrong("tag", badTag), m.checkHook())
}

func (h Hooks) checkHook() error {
	if h.Hook == "" {
		return nil
	}
	if h.HookTimeout.Duration == 0 {
		return Wrong("hook-timeout", errors.New("--hook-timeout must be more than 0"))
	}
	if _, err := exec.LookPath(h.Hook); err != nil {
		return Wrong("hook", fmt.Errorf("--hook takes the path of a program, with no arguments: %w", err))
	}
	return nil
}
