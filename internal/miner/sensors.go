package miner

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"github.com/lodeminer/lode/internal/device/sensors"
	"github.com/lodeminer/lode/internal/status"
)

const (
	sensorEvery = time.Second
	// sensorLife is how long a reading is shown when no other follows it.
	sensorLife = sensors.MaxAge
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
	// reached is the temperature for which the card rests, or nil. It is kept in
	// the card's slot, so that a reload does not put a hot card back to work.
	reached  *atomic.Pointer[float64]
	lastRead time.Time
}

// newGuard rests the device at once if the card's last guard left it resting.
func newGuard(d *device, s *slot) *guard {
	now := time.Now()
	g := &guard{
		device: d,
		core:   heatLimit{"--tstop", "card", &d.coreHot, &s.coreReached, now},
		memory: heatLimit{"--tstop-memory", "card's memory", &d.memoryHot, &s.memoryReached, now},
	}
	g.checkHeat(status.Sensors{})
	return g
}

// run applies the limits until ctx ends, whether or not readings come.
func (g *guard) run(ctx context.Context) {
	var readings <-chan status.Sensors
	if read := g.miner.config.Sensors; read != nil && g.info.PCI != "" {
		readings = sensors.Poll(ctx, read, g.info.PCI, sensorEvery)
	}
	for {
		var reading status.Sensors
		select {
		case reading = <-readings:
			g.update(func() { g.sensors, g.sensed = reading, time.Now() })
			g.checkThrottle(reading.Throttled)
		case <-time.After(sensorEvery):
		case <-ctx.Done():
			return
		}
		g.checkHeat(reading)
	}
}

func (g *guard) checkHeat(reading status.Sensors) {
	s := g.miner.settings().Heat[g.info.ID]
	if g.listed.Err() != nil { // The settings are no longer this device's.
		return
	}
	coreGuarded := g.enforce(&g.core, reading.Celsius, s.Stop, cmp.Or(s.Start, s.Stop-defaultCooling))
	memoryGuarded := g.enforce(&g.memory, reading.MemoryCelsius, s.StopMemory, s.StopMemory-defaultCooling)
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
		limit.reached.Store(nil)
	case celsius == nil:
	case *celsius >= stop:
		limit.reached.Store(celsius)
	case *celsius <= start:
		limit.reached.Store(nil)
	}
	reached := limit.reached.Load()
	if reached != nil {
		g.raise(tooHot(limit.part, *reached, start))
	}
	g.setRest(limit.resting, reached != nil)

	guarded := stop == 0 || time.Since(limit.lastRead) < sensorLife
	if !guarded {
		g.raise(unguarded(limit.flag))
	}
	return guarded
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
