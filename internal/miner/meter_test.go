package miner

import (
	"math"
	"testing"
	"time"
)

func TestRateIsExactForLaunchesOfAnyLength(t *testing.T) {
	var m meter
	now := time.Now()
	m.resume(now)
	for i := range 200 {
		milliseconds := 1 + i*i%157
		now = now.Add(time.Duration(milliseconds) * time.Millisecond)
		m.add(now, uint64(1000*milliseconds))
		if rate := m.rate(now.Add(30 * time.Millisecond)); math.Abs(rate-1e6) > 1 {
			t.Fatalf("after %d launches the rate is %v", i+1, rate)
		}
	}
}

func TestRateLeavesOutATimeInWhichTheProcessWasStopped(t *testing.T) {
	var m meter
	now := time.Now()
	m.resume(now)
	for _, took := range []time.Duration{time.Second, time.Hour, time.Second} {
		now = now.Add(took)
		m.add(now, 1000)
	}
	if rate := m.rate(now); rate != 1000 {
		t.Errorf("the rate is %v", rate)
	}
}
