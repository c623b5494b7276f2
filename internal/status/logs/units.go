package logs

import (
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/work"
)

// A Rate is in hashes per second. Like [Bytes], it has a unit in text, and is a
// bare number in JSON.
type Rate float64

func (r Rate) String() string {
	if r == 0 {
		return "0 H/s"
	}
	n, unit := scale(float64(r), 1000, "H/s", "kH/s", "MH/s", "GH/s", "TH/s", "PH/s")
	return fmt.Sprintf("%#.4g %s", n, unit) // with trailing zeros, so that rows line up
}

// Bytes is a size.
type Bytes uint64

func (b Bytes) String() string {
	n, unit := scale(float64(b), 1024, "B", "KiB", "MiB", "GiB", "TiB")
	return fmt.Sprintf("%.4g %s", n, unit)
}

// Seconds is a rough time, which may be longer than a Duration can hold.
type Seconds float64

func (s Seconds) String() string {
	const minute, hour, day, year = 60, 60 * 60, 24 * 60 * 60, 365 * 24 * 60 * 60
	switch {
	case s >= 1e6*year:
		return fmt.Sprintf("%.2g years", float64(s/year))
	case s >= 2*year:
		return fmt.Sprintf("%.0f years", float64(s/year))
	case s >= 2*day:
		return fmt.Sprintf("%.0f days", float64(s/day))
	case s >= 2*hour:
		return fmt.Sprintf("%.0f hours", float64(s/hour))
	case s >= 2*minute:
		return fmt.Sprintf("%.0f minutes", float64(s/minute))
	}
	return fmt.Sprintf("%.3g seconds", float64(s))
}

// A Difficulty is a bare number in text and JSON. On a terminal it reads as the
// coin's pools show it.
type Difficulty struct {
	Value  float64
	Hashes float64 // see [status.DifficultyHashes]
}

// NewDifficulty returns a difficulty of the algorithm that has the rules.
func NewDifficulty(rules work.Rules, value float64) Difficulty {
	return Difficulty{value, status.DifficultyHashes(rules)}
}

// LogValue implements [slog.LogValuer].
func (d Difficulty) LogValue() slog.Value { return slog.Float64Value(d.Value) }

// Shown returns the difficulty as pools show it: 0.25, 65.5k, or in hashes 4.29 GH.
func (d Difficulty) Shown() string {
	if d.Hashes > 0 {
		return SI(d.Value*d.Hashes, "H")
	}
	return strings.ReplaceAll(SI(d.Value, ""), " ", "")
}

// SI returns three digits of n, and its unit with a prefix.
func SI(n float64, unit string) string {
	n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'e', 2, 64), 64) // so that 999.7 is 1 k
	if n >= 1e21 || n > 0 && n < 1e-9 {
		return fmt.Sprintf("%.3g %s", n, unit)
	}
	n, prefix := scale(n, 1000, "", "k", "M", "G", "T", "P", "E")
	return strconv.FormatFloat(n, 'f', -1, 32) + " " + prefix + unit
}

// scale returns n in the first unit in which four digits of it are under base.
func scale(n, base float64, units ...string) (float64, string) {
	const rounding = 0.05
	for len(units) > 1 && n >= base-rounding {
		n, units = n/base, units[1:]
	}
	return n, units[0]
}

func isQuantity(value slog.Value) bool {
	switch value.Any().(type) {
	case Rate, Bytes, Seconds:
		return true
	}
	return false
}

// round keeps three digits of a duration, or its whole seconds from a minute up.
func round(d time.Duration) time.Duration {
	if d >= time.Minute {
		return d.Round(time.Second)
	}
	unit := time.Nanosecond
	for d >= 1000*unit {
		unit *= 10
	}
	return d.Round(unit)
}
