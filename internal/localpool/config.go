package localpool

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"time"

	"github.com/lodeminer/lode/internal/source/vault"
	"github.com/lodeminer/lode/kernels"
)

// The values of a [Config]'s fields that are left at zero.
const (
	DefaultListen         = "127.0.0.1:3333"
	DefaultShareInterval  = 500 * time.Millisecond
	DefaultJobInterval    = 10 * time.Second
	DefaultReportInterval = 30 * time.Second
)

// A Config describes a pool. Only Spec is required.
type Config struct {
	Spec   *kernels.Spec
	Listen string // one port serves TCP, TLS, WebSocket and HTTP

	// Difficulty is fixed if it is not 0. So is that of a miner with d=N in its
	// password. Otherwise it varies, to give each a share every ShareInterval.
	Difficulty    float64
	ShareInterval time.Duration
	JobInterval   time.Duration

	Epoch         int           // the first, if the algorithm has a dataset
	EpochInterval time.Duration // 0 stays in that epoch, unless the algorithm has periods
	Height        uint64        // the first, in place of Epoch, if the algorithm has periods

	Vault string // the file that keeps true coins
	Tag   string // the text in every coin

	CertFile, KeyFile string // in PEM; without them, the certificate is self-signed

	Log            *slog.Logger
	ReportInterval time.Duration
}

func (c Config) withDefaults() Config {
	c.Listen = cmp.Or(c.Listen, DefaultListen)
	c.ShareInterval = cmp.Or(c.ShareInterval, DefaultShareInterval)
	c.JobInterval = cmp.Or(c.JobInterval, DefaultJobInterval)
	c.ReportInterval = cmp.Or(c.ReportInterval, DefaultReportInterval)
	c.Vault = cmp.Or(c.Vault, vault.DefaultPath)
	c.Log = cmp.Or(c.Log, slog.New(slog.DiscardHandler))
	return c
}

func (c Config) check() error {
	switch {
	case c.family().dialect == nil:
		return fmt.Errorf("the local pool has no dialect for the jobs of %s", c.Spec.Name)
	case c.Difficulty != 0 && !isDifficulty(c.Difficulty):
		return fmt.Errorf("the difficulty is %v: give a positive number, or 0 to let it vary", c.Difficulty)
	case c.Difficulty > c.maxDifficulty():
		return fmt.Errorf("the difficulty is %v, but that of %s never goes above 1, a whole coin", c.Difficulty, c.Spec.Name)
	case min(c.ShareInterval, c.JobInterval, c.ReportInterval, c.EpochInterval) < 0:
		return errors.New("an interval is negative: give a time such as 10s")
	case c.Height != 0 && !c.hasPeriods():
		return fmt.Errorf("%s does not depend on the height, so give none", c.Spec.Name)
	case (c.CertFile == "") != (c.KeyFile == ""):
		return errors.New("a TLS certificate and its key go together: give both, or neither for a self-signed one")
	}
	if check := c.family().check; check != nil {
		return check(c)
	}
	return nil
}

// hasPeriods reports whether the hash depends on the height, which must then move
// on as a real chain's does.
func (c Config) hasPeriods() bool { return c.Spec.Rules.PeriodLength > 0 }

func (c Config) firstHeight() uint64 { return cmp.Or(c.Height, c.startOf(uint64(c.Epoch))) }

// startOf returns the first height that the chain has in an epoch. Without periods
// it leaves out the epoch's own first, since a height of 0 may be taken for none.
func (c Config) startOf(epoch uint64) uint64 {
	height := epoch * c.Spec.Rules.EpochLength
	if !c.hasPeriods() {
		height++
	}
	return height
}

func isDifficulty(d float64) bool { return d > 0 && !math.IsInf(d, 0) }

func (c Config) maxDifficulty() float64 {
	if c.minted() {
		return 1
	}
	return math.MaxFloat64
}
