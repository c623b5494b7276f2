package status

import (
	"cmp"
	"slices"
)

// Health is the one verdict on a rig, which every report reads.
type Health struct {
	State    HealthState
	Problems []Problem // the gravest first, and among equals the oldest
}

// A HealthState says whether a rig earns.
type HealthState string

// The states of a rig.
const (
	RigEarning    HealthState = "earning"
	RigDegraded   HealthState = "degraded" // earning, but less than it could
	RigNotEarning HealthState = "not_earning"
	RigPaused     HealthState = "paused" // by the operator, or for other programs
	RigStarting   HealthState = "starting"
)

// HealthStates lists every state.
var HealthStates = []HealthState{RigEarning, RigDegraded, RigNotEarning, RigPaused, RigStarting}

// Report adds problems to a snapshot that is being taken.
func (s *Snapshot) Report(problems ...Problem) {
	s.Health.Problems = append(s.Health.Problems, problems...)
}

// Assess sorts the problems and gives the verdict, once all else is filled in.
func (s *Snapshot) Assess() {
	slices.SortStableFunc(s.Health.Problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(b.Impact, a.Impact), a.Since.Compare(b.Since))
	})
	worst := Harmless
	if len(s.Health.Problems) > 0 {
		worst = s.Health.Problems[0].Impact
	}
	devices := make(map[State]int)
	for _, device := range s.Devices {
		devices[device.State]++
	}
	atWork := slices.ContainsFunc(s.Devices, Device.AtWork)

	// A pause excuses a failed device, since the operator is at hand. A yield does not.
	switch aside := devices[Paused] + devices[Yielded]; {
	case aside > 0 && aside == len(s.Devices), devices[Paused] > 0 && aside+devices[Failed] == len(s.Devices):
		s.Health.State = RigPaused
	case worst == Stops:
		s.Health.State = RigNotEarning
	case atWork && worst == Harmless:
		s.Health.State = RigEarning
	case atWork:
		s.Health.State = RigDegraded
	case worst == Harmless, s.warmingUp():
		s.Health.State = RigStarting
	default:
		s.Health.State = RigNotEarning
	}
}

// warmingUp reports whether a device with no fault is on its way to mining.
func (s *Snapshot) warmingUp() bool {
	return slices.ContainsFunc(s.Devices, func(d Device) bool {
		failing := slices.ContainsFunc(s.Health.Problems, func(p Problem) bool { return p.Subject == Subject{OfDevice, d.ID} })
		return !failing && (d.State == Starting || d.State == BuildingDAG)
	})
}
