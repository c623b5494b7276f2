package miner

import (
	"cmp"
	"context"
	"time"
)

const (
	sensorEvery = time.Second
	// sensorLife is how long a reading is shown when no other follows it.
	sensorLife = 10 * time.Second
	// defaultCooling is how many degrees a hot card must lose.
	defaultCooling = 10
)

// readSensors polls a card's sensors, and guards it against heat, until ctx ends.
func (d *device) readSensors(ctx context.Context) {
	config := d.miner.config
	if config.Sensors == nil || d.info.PCI == "" {
		d.warnUnguarded()
		return
	}
	for guarded := true; ; {
		sensors := config.Sensors(d.info.PCI)
		d.update(func() { d.sensors, d.sensed = sensors, time.Now() })
		if sensors.Celsius != nil {
			d.guard(*sensors.Celsius)
		} else if guarded {
			d.warnUnguarded()
		}
		guarded = sensors.Celsius != nil
		if await(ctx.Done(), sensorEvery) {
			return
		}
	}
}

func (d *device) guard(celsius float64) {
	stop := d.miner.config.TStop
	start := cmp.Or(d.miner.config.TStart, stop-defaultCooling)
	switch {
	case stop == 0:
	case celsius >= stop:
		if d.setRest(&d.tooHot, true) {
			d.log.Warn("device too hot", "celsius", celsius, "resumes_at", start)
		}
	case celsius <= start:
		if d.setRest(&d.tooHot, false) {
			d.log.Info("device has cooled", "celsius", celsius)
		}
	}
}

func (d *device) warnUnguarded() {
	if d.miner.config.TStop != 0 {
		d.log.Warn("no temperature reading, so --tstop cannot guard the device")
	}
}
