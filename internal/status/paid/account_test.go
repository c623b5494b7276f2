package paid

import (
	"math"
	"testing"
	"time"
)

func TestPaidPartIsTheProductOfTimeAndShares(t *testing.T) {
	const memory = 1000 * time.Hour
	var a Account
	if !a.Empty() {
		t.Error("a new account is not empty")
	}
	a.AddTime(Whole(NoJob), time.Minute, memory)
	a.AddTime(Losses{Slow: 0.5}, 2*time.Minute, memory)
	a.AddTime(Losses{}, time.Minute, memory)
	a.AddShare(Whole(Stale), time.Second, memory)
	a.AddShare(Losses{}, 4*time.Second, memory)
	want := Losses{NoJob: 0.25, Slow: 0.25, Stale: 0.1}
	for _, cause := range Causes {
		if got := a.Losses()[cause]; math.Abs(got-want[cause]) > 1e-3 {
			t.Errorf("%v took %.3f, want %.3f", cause, got, want[cause])
		}
	}
	if got := a.Losses().Paid(); math.Abs(got-0.4) > 1e-3 || len(Causes) != int(causes) {
		t.Errorf("%.3f was paid", got)
	}
}

func TestOldLossesFade(t *testing.T) {
	var a Account
	a.AddTime(Whole(NoJob), 100*time.Hour, time.Hour)
	for range 60 {
		a.AddTime(Losses{}, time.Minute, time.Hour)
	}
	if got := a.Losses()[NoJob]; math.Abs(got-1/math.E) > 1e-6 {
		t.Errorf("an hour later, the loss is %.3f", got)
	}
}
