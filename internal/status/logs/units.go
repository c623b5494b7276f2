package logs

import (
	"fmt"
	"log/slog"
	"time"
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
	case Rate, Bytes:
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
