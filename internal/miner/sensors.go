package miner

import (
	"cmp"
	"context"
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
	core, memory heatLimit
	throttle     int
}

// A heatLimit rests a card while a part of it is too hot.
type heatLimit struct {
	flag, part string
	resting    *bool // under the device's lock; only the guard writes it
	lastRead   time.Time
}

func newGuard(d *device) *guard {
	now := time.Now()
	return &guard{
		device: d,
		core:   heatLimit{"--tstop", "card", &d.coreHot, now},
		memory: heatLimit{"--tstop-memory", "card's memory", &d.memoryHot, now},
	}
}

// run polls the sensors until ctx ends.
func (g *guard) run(ctx context.Context) {
	if !g.info.GPU {
		if g.miner.settings().Heat[g.info.ID].Stop != 0 {
			g.log.Warn("no temperature reading, so --tstop cannot guard the device")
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
	s := g.miner.settings().Heat[g.info.ID]
	coreGuarded := g.enforce(&g.core, sensors.Celsius, s.Stop, cmp.Or(s.Start, s.Stop-defaultCooling))
	memoryGuarded := g.enforce(&g.memory, sensors.MemoryCelsius, s.StopMemory, s.StopMemory-defaultCooling)
	if !g.coreHot && !g.memoryHot {
		g.clear(status.DeviceTooHot)
	}
	if coreGuarded && memoryGuarded {
		g.clear(status.DeviceUnguarded)
	}
}

// enforce rests the card from stop until it has cooled to start, unless stop is
// 0. It reports false if the limit has long had no reading to go by.
func (g *guard) enforce(limit *heatLimit, celsius *float64, stop, start float64) bool {
	if celsius != nil {
		limit.lastRead = time.Now()
	}
	switch {
	case stop == 0:
		g.setRest(limit.resting, false)
	case time.Since(limit.lastRead) >= sensorLife:
		g.raise(unguarded(limit.flag))
		return false
	case celsius == nil:
	case *celsius >= stop:
		g.raise(tooHot(limit.part, *celsius, start))
		g.setRest(limit.resting, true)
	case *celsius <= start:
		g.setRest(limit.resting, false)
	}
	return true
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
