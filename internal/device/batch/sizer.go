// Package batch sizes batches by the time they take.
package batch

import "time"

// maxGrowth keeps one quick batch from making the next very long.
const maxGrowth = 4

// A Sizer learns how many nonces a lane searches in a given time.
type Sizer struct {
	target time.Duration
	step   uint64
	count  uint64
}

// NewSizer returns a sizer whose batches are multiples of step and take about target.
func NewSizer(target time.Duration, step uint64) Sizer {
	return Sizer{target: target, step: step, count: step}
}

// Count returns the size of the next batch.
func (s *Sizer) Count() uint64 { return s.count }

// Record learns from a batch.
func (s *Sizer) Record(searched uint64, took time.Duration) {
	if searched < s.count/2 && took < s.target {
		return // a short batch is mostly overhead, and says little
	}
	ideal := float64(searched) * float64(s.target) / float64(max(took, 1))
	// Going half way damps the swings between lanes that wait for each other.
	next := min((float64(s.count)+ideal)/2, maxGrowth*float64(s.count))
	s.count = max(uint64(next)/s.step, 1) * s.step
}
