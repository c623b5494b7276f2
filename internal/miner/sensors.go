package miner

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/lodeminer/lode/internal/status"
)

const (
	sensorEvery = time.Second
	// sensorLife is how long a reading is shown when no other follows it.
	sensorLife = 10 * time.Second
	// defaultCooling is how many degrees a hot card must lose.
	defaultCooling = 10
)

// A card at its thermal limit is throttled in some readings and not in others.
// Each throttled one adds throttleWeight to a score, and any other takes 1 off.
// The problem begins at throttleOnset and ends at zero.
const (
	throttleWeight = 3
	throttleOnset  = 3 * throttleWeight
	throttleMax    = 30
)

// A guard protects a card by its sensors.
type guard struct {
	*device
	limits   []*heatLimit
	throttle int
}

// A heatLimit rests a card from one temperature until it has cooled to another.
type heatLimit struct {
	flag, part  string
	stop, start float64
	reading     func(status.Sensors) *float64
	resting     *bool // under the device's lock
	lastRead    time.Time
}

func newGuard(d *device) *guard {
	config, now := d.miner.config, time.Now()
	limits := []*heatLimit{{
		flag: "--tstop", part: "card", stop: config.TStop, start: cmp.Or(config.TStart, config.TStop-defaultCooling),
		reading: func(s status.Sensors) *float64 { return s.Celsius }, resting: &d.coreHot, lastRead: now,
	}, {
		flag: "--tstop-memory", part: "card's memory", stop: config.TStopMemory, start: config.TStopMemory - defaultCooling,
		reading: func(s status.Sensors) *float64 { return s.MemoryCelsius }, resting: &d.memoryHot, lastRead: now,
	}}
	return &guard{device: d, limits: slices.DeleteFunc(limits, func(l *heatLimit) bool { return l.stop == 0 })}
}

// run polls the sensors until ctx ends.
func (g *guard) run(ctx context.Context) {
	if !g.info.GPU {
		for _, limit := range g.limits {
			g.log.Warn("no temperature reading, so " + limit.flag + " cannot guard the device")
		}
		return
	}
	for {
		var sensors status.Sensors
		if read := g.miner.config.Sensors; read != nil && g.info.PCI != "" {
			sensors = read(g.info.PCI)
		}
		g.update(func() { g.sensors, g.sensed = sensors, time.Now() })
		g.checkHeat(sensors)
		g.checkThrottle(sensors.Throttled)
		if await(ctx.Done(), sensorEvery) {
			return
		}
	}
}

func (g *guard) checkHeat(sensors status.Sensors) {
	var hot, unread bool
	for _, limit := range g.limits {
		celsius := limit.reading(sensors)
		if celsius != nil {
			limit.lastRead = time.Now()
		}
		switch {
		case time.Since(limit.lastRead) >= sensorLife:
			g.raise(unguarded(limit.flag))
			unread = true
		case celsius == nil:
		case *celsius >= limit.stop:
			g.raise(tooHot(limit.part, *celsius, limit.start))
			g.setRest(limit.resting, true)
		case *celsius <= limit.start:
			g.setRest(limit.resting, false)
		}
		hot = hot || *limit.resting // only this goroutine writes it
	}
	if !hot {
		g.clear(status.DeviceTooHot)
	}
	if !unread {
		g.clear(status.DeviceUnguarded)
	}
}

// checkThrottle passes over the power cap, at which a miner normally runs.
func (g *guard) checkThrottle(reasons map[status.Throttle]bool) {
	if reasons[status.Thermal] || reasons[status.HardwareSlowdown] {
		if g.throttle = min(g.throttle+throttleWeight, throttleMax); g.throttle >= throttleOnset {
			g.raise(throttled(reasons[status.Thermal]))
		}
	} else if g.throttle = max(g.throttle-1, 0); g.throttle == 0 {
		g.clear(status.DeviceThrottled)
	}
}
