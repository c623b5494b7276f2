package rig

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/lodeminer/lode/internal/host/await"
	"github.com/lodeminer/lode/internal/status"
)

// A card is what the rig knows of a GPU or a processor, whatever it mines.
type card struct {
	problems status.Problems // These problems are about the card's heat and its false results.

	// These are under the rig's lock.
	id       string          // the card's last ID, or empty if another card has taken that ID
	lastDuty <-chan struct{} // closed when the card's newest duty has closed the device
	// record belongs to the supervisor that has the device.
	record record

	mu          sync.Mutex
	pci         string      // empty until a plan gives an address; written under the rig's lock too
	paused, hot bool        // the reasons to rest
	resting     await.Scope // ends when a reason to rest is set or cleared
	limits      HeatLimits
	sensors     status.Sensors
	sensed      time.Time
}

func newCard(paused bool) *card {
	none := make(chan struct{})
	close(none)
	return &card{lastDuty: none, paused: paused, resting: await.NewScope()}
}

// setPaused reports whether the card's pause has changed.
func (c *card) setPaused(paused bool) bool { return c.setRest(&c.paused, paused) }

func (c *card) setHot(hot bool) { c.setRest(&c.hot, hot) }

func (c *card) setRest(reason *bool, on bool) (changed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if *reason == on {
		return false
	}
	*reason = on
	c.resting.End()
	c.resting = await.NewScope()
	return true
}

// rest returns why the card rests, which is Paused or TooHot, or "" if it may mine.
// The context lasts as long as the answer.
func (c *card) rest() (why status.State, unchanged context.Context) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.paused:
		why = status.Paused
	case c.hot:
		why = status.TooHot
	}
	return why, c.resting
}

// configure keeps the address that the card has if the new address is empty.
func (c *card) configure(pci string, limits HeatLimits) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pci, c.limits = cmp.Or(pci, c.pci), limits
}

func (c *card) address() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.pci
}

func (c *card) heatLimits() HeatLimits {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.limits
}

func (c *card) setReading(reading status.Sensors) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sensors, c.sensed = reading, time.Now()
}

// reading returns the sensors' last reading, unless that is too old to show.
func (c *card) reading() status.Sensors {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.sensed) >= sensorLife {
		return status.Sensors{}
	}
	return c.sensors
}
