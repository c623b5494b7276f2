package freeze

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyAGapOverTheMaxStepIsAFreeze(t *testing.T) {
	now := time.Now()
	for gap, want := range map[time.Duration]bool{-time.Hour: false, 0: false, time.Second: false, time.Second + 1: true} {
		if got := Between(now, now.Add(gap), time.Second); got != want {
			t.Errorf("a gap of %v: got %t", gap, got)
		}
	}
}

func TestClockStandsStillAndAllocatesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		clock := Clock{MaxStep: 3 * time.Second}
		began := clock.Now()
		for _, gap := range []time.Duration{time.Second, time.Hour, 3 * time.Second, 4 * time.Second} {
			time.Sleep(gap)
			clock.Now()
		}
		if ran := clock.Now().Sub(began); ran != 4*time.Second {
			t.Errorf("the clock moved by %v", ran)
		}
		if allocations := testing.AllocsPerRun(10, func() { clock.Now() }); allocations > 0 {
			t.Errorf("a reading allocates %v times", allocations)
		}
	})
}

func TestAFreezeDoesNotShortenASleep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		clock := Clock{MaxStep: maxWaitStep, Read: func() time.Time {
			if time.Since(began) > time.Second {
				return time.Now().Add(time.Hour)
			}
			return time.Now()
		}}
		// The step in which the freeze falls does not count either.
		if clock.sleep(t.Context(), 5*time.Second); time.Since(began) != 5*time.Second+waitStep {
			t.Errorf("slept for %v", time.Since(began))
		}
	})
}

func TestARunningProcessTimesOutOnTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const limit = 1234 * time.Millisecond
		late, began := errors.New("late"), time.Now()
		ctx, cancel := WithTimeout(t.Context(), limit, late)
		defer cancel()
		endless, cancel := WithTimeout(t.Context(), 0, late)
		defer cancel()

		frozen := During(func() { <-ctx.Done() })
		if took := time.Since(began); frozen || took != limit || !errors.Is(context.Cause(ctx), late) || endless.Err() != nil {
			t.Errorf("frozen: %t; ended after %v with %v; with no limit: %v", frozen, took, context.Cause(ctx), endless.Err())
		}
	})
}
