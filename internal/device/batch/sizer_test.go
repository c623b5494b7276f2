package batch

import (
	"testing"
	"time"
)

func TestFollowsTheDevice(t *testing.T) {
	s := NewSizer(10*time.Millisecond, 64)
	for _, perMillisecond := range []uint64{5e6, 1e4, 2e5} {
		for range 30 {
			before := s.Count()
			s.Record(before, time.Duration(before*1e6/perMillisecond))
			if s.Count() > maxGrowth*before || s.Count()%64 != 0 {
				t.Fatalf("went from %d to %d", before, s.Count())
			}
		}
		if ratio := float64(s.Count()) / float64(10*perMillisecond); ratio < 0.99 || ratio > 1.01 {
			t.Errorf("at %d a millisecond, settled on %d", perMillisecond, s.Count())
		}
	}

	settled := s.Count()
	s.Record(64, time.Millisecond)
	if s.Count() != settled {
		t.Error("a batch that was cut short changed the size")
	}
}
