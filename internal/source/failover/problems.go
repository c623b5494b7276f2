package failover

import (
	"time"

	"github.com/lodeminer/lode/internal/status"
)

// maxDoubt is the longest that a new explanation waits to replace the old one.
const maxDoubt = 30 * time.Second

// A trouble lasts for as long as a pool is out or falls short. It is one problem with
// one beginning, even if the signs of its cause come and go.
type trouble struct {
	problem   status.Problem
	began     time.Time
	confirmed time.Time // when the problem's code was last the likeliest
}

// reviewTrouble begins, rewords or ends the pool's trouble. The longer a trouble has
// lasted, the longer another explanation must hold to be believed.
func (e *entry) reviewTrouble(now time.Time) {
	if !e.outageReported() && !e.measure.Short() {
		if e == e.source.active || !e.absence.lasts(now) || e.absence.probation == 0 {
			e.trouble = nil
		}
		return
	}
	likeliest := e.explain()
	if e.trouble == nil {
		if likeliest.Since = time.Now(); e.outage != nil {
			likeliest.Since = e.outage.since
		}
		e.trouble = &trouble{problem: likeliest, began: now}
	}
	t := e.trouble
	if likeliest.Code == t.problem.Code || now.Sub(t.confirmed) >= min(now.Sub(t.began)/4, maxDoubt) {
		likeliest.Since = t.problem.Since
		t.problem, t.confirmed = likeliest, now
	}
}

func (e *entry) earnsNothing() bool {
	return e.trouble != nil && (e.outageReported() || e.measure.PaysNothing() || e.trouble.problem.Code == status.PoolWrongAlgorithm)
}

// reportProblems adds those of the pool in use, and of the pools that would be
// used if they worked. The others are not connected, so nothing is known of them.
func (s *Source) reportProblems(snapshot *status.Snapshot) {
	now, current := s.clock.Now(), s.current()
	impact := status.Reduces // that of a pool which is passed over
	if current == nil {
		impact = status.Stops
	}
	for i, e := range s.entries {
		if e != current {
			e.reportTrouble(snapshot, impact)
			continue
		}
		if impact = status.Harmless; e.earnsNothing() {
			e.reportTrouble(snapshot, status.Stops)
		} else {
			e.reportTrouble(snapshot, status.Reduces)
		}
		if e.shareTime.tooLong(now, snapshot.Devices) {
			e.report(snapshot, e.shareTime.problem(e.status))
		}
		if i > 0 && s.entries[0].failing(now) {
			e.report(snapshot, status.Problem{
				Code: status.PoolBackupInUse, Impact: status.Reduces, Since: s.activeSince,
				Text: "This backup is being mined in place of " + s.entries[0].status.URL + ".",
				Cure: "If this lasts, see that pool's last error: lode goes back by itself once it works.",
			})
		}
	}
}

func (e *entry) reportTrouble(snapshot *status.Snapshot, impact status.Impact) {
	if e.trouble != nil && e.needed {
		problem := e.trouble.problem
		problem.Impact = impact
		e.report(snapshot, problem)
	}
}

func (e *entry) report(snapshot *status.Snapshot, problem status.Problem) {
	problem.Subject = status.Subject{Kind: status.OfPool, Name: e.status.URL}
	snapshot.Report(problem)
}
