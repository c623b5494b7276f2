package rig

import (
	"cmp"
	"errors"
	"math"
	"time"

	"github.com/lodeminer/lode/internal/miner"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/paid"
)

// This file judges each device's two parts of the paid work: its finds against those
// that its hashes should give, and its rate against the rate that it should have.

var (
	missedFinds = paid.Hypotheses{Healthy: 0.02, Short: [...]float64{0.2, 0.5, 0.99}}
	// A restart can end in the device being given up, so it takes a larger loss.
	mostFindsMissed = paid.Hypotheses{Healthy: 0.2, Short: [...]float64{0.6, 0.8, 0.99}}
	// A cold card is faster than a warm card, so the usual rate has room above it.
	lostRate = paid.Hypotheses{Healthy: 0.15, Short: [...]float64{0.35, 0.55, 0.8}}
)

const (
	// twinPart is how much of a twin's rate a card should have, however each is tuned.
	twinPart = 0.8
	// samePower is how much of another power limit counts as no lower.
	samePower = 0.97
	// The usual rate rises with a mean over smoothing, and falls over usualMemory.
	smoothing   = 10 * time.Second
	usualMemory = 24 * time.Hour
	// At more finds a second than this, the host's checks and the pool set the pace.
	maxFindsPerSecond = 100
)

var errMissedFinds = errors.New("it misses most of the finds that its hashes should give")

// A findsAudit follows whether a device finds what it should. The monitor owns it.
type findsAudit struct {
	test            paid.Test
	expected, found float64 // since the device was last above suspicion

	// sinceOpened starts afresh with each searcher, so that each restart gets a fair trial.
	sinceOpened paid.Test
	searcher    *miner.Searcher
}

// add takes one review's finds, and reports whether the device should be restarted.
func (a *findsAudit) add(searcher *miner.Searcher, expected, found float64) (restart bool) {
	if searcher != a.searcher {
		a.searcher, a.sinceOpened = searcher, paid.Test{}
	}
	if expected == 0 {
		return false
	}
	findTime := time.Duration(min(reviewEvery.Seconds()/expected, time.Hour.Seconds()) * float64(time.Second))
	a.test.AddFinds(missedFinds, expected, found, max(findTime, reviewEvery))
	if a.expected, a.found = a.expected+expected, a.found+found; !a.test.Suspect() {
		a.expected, a.found = 0, 0
	}
	return a.sinceOpened.AddFinds(mostFindsMissed, expected, found, max(findTime, reviewEvery))
}

// loss returns the part of the finds that the device is known to miss.
func (a *findsAudit) loss() float64 {
	if !a.test.Short() {
		return 0
	}
	return max(1-a.found/a.expected, 0)
}

// A rateAudit follows whether a device is as fast as it should be. The monitor owns it.
type rateAudit struct {
	test       paid.Test
	rate, goal float64 // a smoothed rate, and what that was last compared with
	byTwin     bool    // The goal came from a twin's rate.
	power      float64 // the power limit now

	usual      float64
	usualPower float64 // the power limit under which the device had its usual rate
	epoch      int
	changed    time.Time // when the conditions last did
}

// powerLimit returns the watts to which the operator holds a card. A card that does
// not give its limit, as in a laptop, shows the limit by running at it.
func powerLimit(sensors status.Sensors) float64 {
	switch {
	case sensors.WattsLimit != nil:
		return *sensors.WattsLimit
	case sensors.Watts != nil && sensors.Throttled[status.PowerCap]:
		return *sensors.Watts
	}
	return math.Inf(1)
}

// follow takes the conditions under which the device runs, and reports whether its
// rate reflects them. A lower power limit or another coin's epoch has a usual rate of its
// own. The next epoch does not, since a card may slow down as the dataset outgrows it.
func (a *rateAudit) follow(now time.Time, sensors status.Sensors, epoch int) (settled bool) {
	if a.usual == 0 || sensors.Watts != nil || sensors.WattsLimit != nil {
		a.power = powerLimit(sensors)
	}
	otherCoin := epoch < a.epoch-1 || epoch > a.epoch+1
	if a.power < samePower*a.usualPower || otherCoin && a.usual > 0 && !a.test.Suspect() {
		*a = rateAudit{power: a.power, changed: now}
	}
	a.epoch = epoch
	return now.Sub(a.changed) >= smoothing
}

// learn takes a steady rate.
func (a *rateAudit) learn(rate float64) {
	a.rate = cmp.Or(a.rate, rate)
	a.rate += (rate - a.rate) * reviewEvery.Seconds() / smoothing.Seconds()
	if a.rate >= a.usual {
		a.usual, a.usualPower = a.rate, a.power
	} else if !a.test.Suspect() {
		a.usual += (a.rate - a.usual) * reviewEvery.Seconds() / usualMemory.Seconds()
	}
}

// judge compares a steady rate with the usual rate, and with the usual rates of twins
// that were allowed no more power.
func (a *rateAudit) judge(rate float64, twins []*rateAudit) {
	a.goal, a.byTwin = a.usual, false
	for _, twin := range twins {
		if twinPart*twin.usual > a.goal && twin.epoch == a.epoch && a.power >= samePower*twin.usualPower {
			a.goal, a.byTwin = twinPart*twin.usual, true
		}
	}
	a.test.AddTrials(lostRate, 1, max(1-rate/a.goal, 0), reviewEvery)
}

// loss returns the part of its rate that the device is known to lack.
func (a *rateAudit) loss() float64 {
	if !a.test.Short() {
		return 0
	}
	return max(1-a.rate/a.goal, 0)
}

// audit takes what a device has done since the last review.
func (d *duty) audit(now time.Time, others []*duty) {
	c := d.current()
	if rest, _ := d.card.rest(); rest != "" { // The evidence is kept for when it mines again.
		d.problems.Clear(status.DeviceMissedFinds, thisDevice)
		d.problems.Clear(status.DeviceSlow, thisDevice)
		return
	}
	if c.searcher == nil {
		return
	}
	expected, found := c.searcher.TakeFinds()
	restart := d.finds.add(c.searcher, expected, found)
	d.showIf(d.finds.test.Short(), missingFinds(d.finds.expected, d.finds.found))
	if restart {
		c.interrupt(errMissedFinds)
	}
	if d.finds.test.Short() { // A card that skips work may seem faster than it can be.
		d.speed = rateAudit{}
		d.problems.Clear(status.DeviceSlow, thisDevice)
		return
	}

	rate := c.searcher.SteadyRate(now)
	if rate == 0 || expected > maxFindsPerSecond*reviewEvery.Seconds() || c.store != nil && c.store.Building() {
		return
	}
	if d.speed.follow(now, d.card.reading(), d.workload.epoch()) {
		if d.speed.learn(rate); d.info.GPU { // A processor gives way to other programs by design.
			d.speed.judge(rate, d.twins(others))
		}
	}
	d.showIf(d.speed.test.Short() && !d.card.problems.Has(status.DeviceThrottled), slow(d.speed))
}

// twins returns the audits of the other cards that should be as fast as this card.
func (d *duty) twins(others []*duty) (twins []*rateAudit) {
	for _, other := range others {
		if other != d && other.workload == d.workload && other.info.Model == d.info.Model && other.info.Backend == d.info.Backend &&
			other.device.Options.Intensity == d.device.Options.Intensity {
			twins = append(twins, &other.speed)
		}
	}
	return twins
}

func (d *duty) showIf(holds bool, problem status.Problem) {
	if holds {
		d.problems.Raise(problem)
	} else {
		d.problems.Clear(problem.Code, problem.Subject)
	}
}
