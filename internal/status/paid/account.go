// Package paid has the one measure of health: of the work that could have been
// done, what part was paid? An [Account] says how large that part is and where the
// rest went, and a [Test] says when a loss is more than bad luck.
package paid

import (
	"math"
	"time"
)

// A Cause is a way in which work goes unpaid.
type Cause int

// The causes, in the order in which they take their part of the work.
const (
	NoJob       Cause = iota // The devices had no job, or waited for a pool to take shares.
	DeviceDown               // A device had failed, or rested for heat.
	Slow                     // A device ran under its usual rate.
	MissedFinds              // A device missed finds that its hashes should have given.
	Rejected
	Stale
	Unanswered
	causes
)

// Causes lists every cause.
var Causes = []Cause{NoJob, DeviceDown, Slow, MissedFinds, Rejected, Stale, Unanswered}

// String returns the name by which the status and the metrics show a cause.
func (c Cause) String() string {
	return [...]string{"no_job", "device_down", "slow", "missed_finds", "rejected", "stale", "unanswered"}[c]
}

// Losses are parts of some work, from 0 to 1, indexed by the [Cause] of their loss.
type Losses [causes]float64

// Whole returns the losses of work that all went one way.
func Whole(cause Cause) (losses Losses) {
	losses[cause] = 1
	return losses
}

// Paid returns the part of the work that is left.
func (l Losses) Paid() float64 {
	left := 1.0
	for _, loss := range l {
		left -= loss
	}
	return max(left, 0)
}

// Worst returns the cause of the largest loss.
func (l Losses) Worst() (worst Cause) {
	for _, cause := range Causes {
		if l[cause] > l[worst] {
			worst = cause
		}
	}
	return worst
}

// An Account follows what becomes of recent work. The paid part is the product of two
// means: the part of the time that gave work, and the part of the shares that were
// accepted. So luck in finding shares does not show in it.
//
// Each addition has a memory: how much later work it takes for earlier work to count
// 1/e as much.
type Account struct{ time, shares mean }

// A mean is a weighted mean of losses, which forgets the older ones.
type mean struct {
	weight float64
	losses Losses
}

func (m *mean) add(losses Losses, span, memory time.Duration) {
	if span <= 0 {
		return
	}
	added := -math.Expm1(-span.Seconds() / memory.Seconds())
	m.weight += (1 - m.weight) * added
	for cause, loss := range losses {
		m.losses[cause] += (loss - m.losses[cause]) * added / m.weight
	}
}

// AddTime counts some of the devices' time, of which parts gave no work.
func (a *Account) AddTime(losses Losses, span, memory time.Duration) {
	a.time.add(losses, span, memory)
}

// AddShare counts a share that stands for a span of mining. It has no losses if it was accepted.
func (a *Account) AddShare(losses Losses, span, memory time.Duration) {
	a.shares.add(losses, span, memory)
}

// Empty reports whether nothing has been counted.
func (a *Account) Empty() bool { return a.time.weight == 0 && a.shares.weight == 0 }

// Losses returns the parts of all the possible work that went unpaid.
func (a *Account) Losses() Losses {
	losses, worked := a.time.losses, a.time.losses.Paid()
	for cause, loss := range a.shares.losses {
		losses[cause] += worked * loss
	}
	return losses
}
