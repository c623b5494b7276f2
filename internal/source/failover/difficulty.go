package failover

import (
	"fmt"
	"slices"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/work"
)

const (
	hour, day = 3600.0, 24 * hour // in seconds, since a Duration holds only centuries

	// A difficulty is too high from one share an hour, until it gives two. At
	// one a day the rig counts as not earning.
	longShareTime     = hour
	hopelessShareTime = day
	// rateTime lets the hashrate recover from a start or a pause.
	rateTime = 3 * time.Second
)

// A shareTime follows how long a share takes at the pool in use.
type shareTime struct {
	seconds   float64
	longSince time.Time // zero unless it is too long
	since     time.Time // the same by the system's clock
}

// review takes a long wait for a whole block as normal.
func (t *shareTime) review(now time.Time, job *work.Job, hashrate float64) {
	if hashrate <= 0 || job.Solo || job.WholeBlock {
		*t = shareTime{}
		return
	}
	switch t.seconds = job.Target.Hashes() / hashrate; {
	case t.seconds < longShareTime/2:
		*t = shareTime{}
	case t.seconds >= longShareTime && t.longSince.IsZero():
		t.longSince, t.since = now, time.Now()
	}
}

// tooLong waits for the devices that are starting, which will add to the rate.
func (t *shareTime) tooLong(now time.Time, devices []status.Device) bool {
	starting := func(d status.Device) bool {
		return d.State == status.Starting || d.State == status.BuildingDAG && !d.Renewing
	}
	return !t.longSince.IsZero() && now.Sub(t.longSince) >= rateTime && !slices.ContainsFunc(devices, starting)
}

func (t *shareTime) problem(pool *status.Pool) status.Problem {
	problem := status.Problem{
		Code: status.PoolDifficultyTooHigh, Impact: status.Reduces, Since: t.since,
		Text: fmt.Sprintf("At the pool's difficulty of %.6g, this rig will find a share about every %s.", pool.Difficulty, logs.Seconds(t.seconds)),
		Cure: "Use a port of the pool with a lower difficulty.",
	}
	if pool.Dialect == string(work.StratumV1) { // No other dialect has a way to ask.
		problem.Cure = fmt.Sprintf("Use a port of the pool with a lower difficulty, or ask for one with -p d=%.2g or --suggest-diff %.2[1]g.",
			pool.Difficulty*usualShareTime/t.seconds)
	}
	if pool.Dialect == string(work.ErgoStratum) {
		problem.Cure += " If the pool runs ErgoStratumServer, whose jobs have the block's target, add --multiply-target."
	}
	if t.seconds >= hopelessShareTime {
		problem.Impact = status.Stops
	}
	return problem
}

// usualShareTime is what the cure aims for, in seconds.
const usualShareTime = 15
