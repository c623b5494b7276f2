// Package pace sizes batches by the time they take.
package pace

import "time"

// maxGrowth keeps one quick batch from making the next very long.
const maxGrowth = 4

// A Pacer learns how many nonces a lane searches in a given time.
type Pacer struct {
	aim   time.Duration
	step  uint64
	count uint64
}

// New returns a pacer whose batches are multiples of step and take about aim.
func New(aim time.Duration, step uint64) Pacer {
	return Pacer{aim: aim, step: step, count: step}
}

// Count returns the size of the next batch.
func (p *Pacer) Count() uint64 { return p.count }

// Record learns from a batch.
func (p *Pacer) Record(searched uint64, took time.Duration) {
	if searched < p.count/2 && took < p.aim {
		return // a short batch is mostly overhead, and says little
	}
	ideal := float64(searched) * float64(p.aim) / float64(max(took, 1))
	// Going half way damps the swings between lanes that wait for each other.
	next := min((float64(p.count)+ideal)/2, maxGrowth*float64(p.count))
	p.count = max(uint64(next)/p.step, 1) * p.step
}
