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
	"github.com/lodeminer/lode/work"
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

	// Difficulty is fixed if it is not 0. A miner can also fix its difficulty, with d=N
	// in its password. Otherwise it varies, to give each miner a share every ShareInterval.
	Difficulty    float64
	ShareInterval time.Duration
	JobInterval   time.Duration

	Epoch         int           // the first epoch, if the algorithm has datasets
	EpochInterval time.Duration // 0 stays in that epoch, unless the algorithm needs the height
	Height        uint64        // the first height, in place of Epoch, if the algorithm needs the height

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
	if err := c.checkDialects(); err != nil {
		return err
	}
	switch {
	case c.Difficulty != 0 && !isDifficulty(c.Difficulty):
		return fmt.Errorf("the difficulty is %v: give a positive number, or 0 to let it vary", c.Difficulty)
	case c.Difficulty > c.maxDifficulty():
		return fmt.Errorf("the difficulty is %v, but that of %s never goes above 1, a whole coin", c.Difficulty, c.Spec.Name)
	case min(c.ShareInterval, c.JobInterval, c.ReportInterval, c.EpochInterval) < 0:
		return errors.New("an interval is negative: give a time such as 10s")
	case c.Height != 0 && !c.Spec.Rules.NeedsHeight:
		return fmt.Errorf("%s does not depend on the height, so give none", c.Spec.Name)
	case c.Height != 0 && c.Epoch != 0:
		return errors.New("give a height or an epoch, not both")
	case (c.CertFile == "") != (c.KeyFile == ""):
		return errors.New("a TLS certificate and its key go together: give both, or neither for a self-signed one")
	}
	if c.minted() {
		_, err := work.NewCoin(c.Tag, "")
		return err
	}
	_, err := c.firstEpoch()
	return err
}

// minted reports whether some shares are coins in themselves. Coins belong to
// no block, and go in the vault.
func (c Config) minted() bool { return c.Spec.Rules.Minted }

func isDifficulty(d float64) bool { return d > 0 && !math.IsInf(d, 0) }

func (c Config) maxDifficulty() float64 {
	if c.minted() {
		return 1
	}
	return math.MaxFloat64
}
