package pace

import (
	"testing"
	"time"
)

func TestFollowsTheDevice(t *testing.T) {
	p := New(10*time.Millisecond, 64)
	for _, perMillisecond := range []uint64{5e6, 1e4, 2e5} {
		for range 30 {
			before := p.Count()
			p.Record(before, time.Duration(before*1e6/perMillisecond))
			if p.Count() > maxGrowth*before || p.Count()%64 != 0 {
				t.Fatalf("went from %d to %d", before, p.Count())
			}
		}
		if ratio := float64(p.Count()) / float64(10*perMillisecond); ratio < 0.99 || ratio > 1.01 {
			t.Errorf("at %d a millisecond, settled on %d", perMillisecond, p.Count())
		}
	}

	settled := p.Count()
	p.Record(64, time.Millisecond)
	if p.Count() != settled {
		t.Error("a batch that was cut short changed the pace")
	}
}
