package status

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestVerdict(t *testing.T) {
	of := func(impact Impact, device string) Problem {
		return Problem{Impact: impact, Subject: Subject{OfDevice, device}}
	}
	for _, test := range []struct {
		states   []State // of the devices a, b...
		problems []Problem
		want     HealthState
	}{
		{[]State{Mining, BuildingDAG}, nil, RigEarning},
		{[]State{Mining, Paused}, []Problem{of(Harmless, "a")}, RigEarning},
		{[]State{Mining, Failed}, []Problem{of(Harmless, "a"), of(Reduces, "b")}, RigDegraded},
		{[]State{Mining, Mining}, []Problem{of(Reduces, "a"), of(Stops, "")}, RigNotEarning},
		{[]State{TooHot, Failed}, []Problem{of(Reduces, "a"), of(Reduces, "b")}, RigNotEarning},
		{[]State{Starting}, []Problem{of(Reduces, "a")}, RigNotEarning}, // it is being restarted
		{[]State{BuildingDAG, Failed}, []Problem{of(Reduces, "b")}, RigStarting},
		{[]State{Idle, Starting}, nil, RigStarting},
		{[]State{Paused, Failed}, []Problem{of(Stops, "")}, RigPaused},
	} {
		var s Snapshot
		for i, state := range test.states {
			s.Devices = append(s.Devices, Device{ID: string(rune('a' + i)), State: state})
		}
		s.Report(test.problems...)
		if s.Assess(); s.Health.State != test.want {
			t.Errorf("%v with %v is %s, want %s", test.states, test.problems, s.Health.State, test.want)
		}
	}
}

func TestProblemKeepsItsBeginningUntilItIsCleared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var set Problems
		first, other := Subject{OfDevice, "a"}, Subject{OfDevice, "b"}
		set.Raise(Problem{Code: DeviceFailed, Subject: first, Text: "old"})
		set.Raise(Problem{Code: DeviceFailed, Subject: other})
		time.Sleep(time.Minute)
		set.Raise(Problem{Code: DeviceFailed, Subject: first, Text: "new"})
		set.Clear(DeviceFailed, other)
		if list := set.List(); len(list) != 1 || list[0].Text != "new" || time.Since(list[0].Since) != time.Minute {
			t.Errorf("got %+v", list)
		}
	})
}
