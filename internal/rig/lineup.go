package rig

import (
	"context"
	"slices"
	"time"

	"github.com/lodeminer/lode/internal/miner"
	"github.com/lodeminer/lode/internal/source"
	"github.com/lodeminer/lode/kernels"
)

// A lineup is a plan in force. It never changes once the rig has installed it.
type lineup struct {
	plan      Plan
	workloads []*workload // one for each assignment
	duties    []*duty     // one for each device, in the plan's order
	// There is a tally for every algorithm that the rig has mined. The plan's algorithms come first.
	tallies []*miner.Tally
	ended   time.Time // zero until the rig is closed

	announced chan struct{} // closed once the observer has heard of the new duties
	// working ends, with the cause, when the rig cannot go on with this plan.
	working context.Context
	fail    context.CancelCauseFunc
}

func newLineup(plan Plan) *lineup {
	l := &lineup{plan: plan, announced: make(chan struct{})}
	l.working, l.fail = context.WithCancelCause(context.Background())
	if len(plan.Assignments) == 0 {
		close(l.announced)
	}
	return l
}

func (l *lineup) workloadOf(jobs source.Source) *workload {
	return find(l.workloads, func(w *workload) bool { return w.miner.Source == jobs })
}

func (l *lineup) dutyOf(c *card) *duty {
	return find(l.duties, func(d *duty) bool { return d.card == c })
}

func (l *lineup) ids() (ids []string) {
	for _, d := range l.duties {
		ids = append(ids, d.info.ID)
	}
	return ids
}

// tallyOf returns an algorithm's tally, and adds one if the algorithm is new.
func (l *lineup) tallyOf(spec *kernels.Spec) *miner.Tally {
	tally := find(l.tallies, func(t *miner.Tally) bool { return t.Algorithm == spec.Name })
	if tally == nil {
		tally = miner.NewTally(spec.Name)
		l.tallies = append(l.tallies, tally)
	}
	return tally
}

// activateTallies puts the tallies of the plan's algorithms first, and runs only their clocks.
func (l *lineup) activateTallies() {
	var active []*miner.Tally
	for _, w := range l.workloads {
		if !slices.Contains(active, w.miner.Tally) {
			active = append(active, w.miner.Tally)
		}
	}
	l.tallies = slices.Concat(active, without(l.tallies, active))
	for i, tally := range l.tallies {
		tally.SetActive(i < len(active))
	}
}

// find returns the first element that matches, or nil.
func find[E any](list []*E, matches func(*E) bool) *E {
	if i := slices.IndexFunc(list, matches); i >= 0 {
		return list[i]
	}
	return nil
}
