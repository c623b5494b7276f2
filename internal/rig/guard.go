package rig

import (
	"cmp"
	"context"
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

// A card at its thermal limit is throttled in some readings and not in others. Each
// throttled reading adds throttleWeight to a score, and any other takes 1 off. The
// problem begins at throttleOnset and ends at zero.
const (
	throttleWeight = 3
	throttleOnset  = 3 * throttleWeight
	throttleMax    = 30
)

// HeatLimits are a card's limits, in Celsius.
type HeatLimits struct {
	// The card rests from when it reaches Stop until it has cooled to Start. With
	// a Stop of 0 it never does; Start defaults to 10 below Stop.
	Stop, Start float64
	// StopMemory is the same for the card's memory, which must cool by 10.
	StopMemory float64
}

// A guard protects a card by its sensors.
type guard struct {
	*card
	core, memory part
	throttle     int
}

// A part is the core or the memory of a card.
type part struct {
	flag, name string
	reached    *float64 // the temperature for which the card rests, or nil
	lastRead   time.Time
}

// guard applies the card's limits until ctx ends, whether or not readings come.
func (c *card) guard(ctx context.Context, read func(pci string) status.Sensors) {
	g := guard{card: c, core: part{"--tstop", "card", nil, time.Now()}, memory: part{"--tstop-memory", "card's memory", nil, time.Now()}}
	var readings <-chan status.Sensors
	for {
		if pci := c.address(); readings == nil && read != nil && pci != "" {
			readings = sensors.Poll(ctx, read, pci, sensorEvery)
		}
		var reading status.Sensors
		select {
		case reading = <-readings:
			c.setReading(reading)
			g.checkThrottle(reading.Throttled)
		case <-time.After(sensorEvery):
		case <-ctx.Done():
			return
		}
		g.checkHeat(reading)
	}
}

func (g *guard) checkHeat(reading status.Sensors) {
	limits := g.heatLimits()
	coreGuarded := g.enforce(&g.core, reading.Celsius, limits.Stop, cmp.Or(limits.Start, limits.Stop-defaultCooling))
	memoryGuarded := g.enforce(&g.memory, reading.MemoryCelsius, limits.StopMemory, limits.StopMemory-defaultCooling)
	hot := g.core.reached != nil || g.memory.reached != nil
	if g.setHot(hot); !hot {
		g.problems.Clear(status.DeviceTooHot, thisDevice)
	}
	if coreGuarded && memoryGuarded {
		g.problems.Clear(status.DeviceUnguarded, thisDevice)
	}
}

// enforce finds a part too hot from stop until it has cooled to start, unless stop
// is 0. It reports false if the limit has long had no reading to go by.
func (g *guard) enforce(p *part, celsius *float64, stop, start float64) (guarded bool) {
	if celsius != nil {
		p.lastRead = time.Now()
	}
	switch {
	case stop == 0:
		p.reached = nil
	case celsius == nil:
	case *celsius >= stop:
		p.reached = celsius
	case *celsius <= start:
		p.reached = nil
	}
	if p.reached != nil {
		g.problems.Raise(tooHot(p.name, *p.reached, start))
	}
	if guarded = stop == 0 || time.Since(p.lastRead) < sensorLife; !guarded {
		g.problems.Raise(unguarded(p.flag))
	}
	return guarded
}

// checkThrottle passes over the power cap, at which a mining card normally runs.
func (g *guard) checkThrottle(reasons map[status.Throttle]bool) {
	if reasons[status.Thermal] || reasons[status.HardwareSlowdown] {
		if g.throttle = min(g.throttle+throttleWeight, throttleMax); g.throttle >= throttleOnset {
			g.problems.Raise(throttled(reasons[status.Thermal]))
		}
	} else if g.throttle = max(g.throttle-1, 0); g.throttle == 0 {
		g.problems.Clear(status.DeviceThrottled, thisDevice)
	}
}
