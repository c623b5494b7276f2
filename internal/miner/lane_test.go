package miner

import (
	"testing"
	"time"
)

func TestSlowChecksMakeShortBatches(t *testing.T) {
	const limit = 1<<28 - 1 // a find in 16
	for checkTime, want := range map[time.Duration]uint64{time.Microsecond: 512, 300 * time.Microsecond: 128, 2 * time.Millisecond: 32} {
		l := loop{checkTime: checkTime, hasTimed: true}
		if got := l.maxBatch(limit); got != want {
			t.Errorf("with checks of %v, a batch has %d nonces, want %d", checkTime, got, want)
		}
	}
	if got := new(loop).maxBatch(0); got < 1<<32 {
		t.Errorf("at the hardest target, a batch is cut to %d", got)
	}
}

func TestRareFalseResultsAreTolerated(t *testing.T) {
	for trueFinds, survives := range map[int]bool{0: false, 10: false, 19: false, 20: true, 1000: true} {
		results := Searcher{explain: func() bool { return false }}
		inService := true
		for range 100 {
			inService = inService && !results.countFalse()
			for range trueFinds {
				results.countTrue()
			}
		}
		if inService != survives {
			t.Errorf("with %d true finds to each false one, inService is %v", trueFinds, inService)
		}
	}
}

func TestExcusesAreEarnedByTrueFinds(t *testing.T) {
	for trueFinds, want := range map[int]int{0: falseBurst, 10: falseBurst + 9, 110: 100} {
		var results Searcher
		results.Tolerate(1e-3)
		excused := 0
		for range 100 {
			if results.excuse() {
				excused++
			}
			for range trueFinds {
				results.countTrue()
			}
		}
		if excused != want {
			t.Errorf("with %d true finds to each false one, %d of 100 were excused, want %d", trueFinds, excused, want)
		}
	}
}
