package failover

import (
	"cmp"
	"fmt"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/logs"
)

// A new explanation waits for up to maxDoubt to replace the old one. An explanation that
// has itself been replaced waits for longer, up to maxSecondDoubt.
const (
	maxDoubt       = 30 * time.Second
	maxSecondDoubt = 5 * time.Minute
)

// A trouble lasts for as long as a pool is out or falls short. It is one problem with
// one beginning, even if the signs of its cause come and go.
type trouble struct {
	problem   status.Problem
	began     time.Time
	confirmed time.Time            // when the problem's code was last the likeliest
	codes     map[status.Code]bool // those that it has had
}

// doubt returns how long an explanation must hold to be believed, which grows as the
// trouble lasts.
func (t *trouble) doubt(now time.Time, code status.Code) time.Duration {
	switch doubt := now.Sub(t.began) / 4; {
	case code == t.problem.Code:
		return 0
	case t.codes[code]:
		return min(max(doubt, maxDoubt), maxSecondDoubt)
	default:
		return min(doubt, maxDoubt)
	}
}

// reviewTrouble begins, rewords or ends the pool's trouble.
func (e *entry) reviewTrouble(now time.Time) {
	if !e.outageReported() && !e.measure.Short() {
		if e == e.source.active || !e.absence.lasts(now) || e.absence.probation == 0 {
			e.lastTrouble, e.trouble = cmp.Or(e.trouble, e.lastTrouble), nil
		}
		return
	}
	likeliest := e.explain()
	if !e.outageReported() && e.measure.Mending() {
		likeliest.Cure = "It has paid well of late, and this problem ends if that lasts."
	}
	if e.trouble == nil {
		switch last := e.lastTrouble; {
		case last != nil && now.Sub(last.confirmed) < maxDoubt: // It had only seemed to be over.
			likeliest.Since = last.problem.Since
		case e.outage != nil:
			likeliest.Since = e.outage.since
		default:
			likeliest.Since = time.Now()
		}
		e.trouble = &trouble{problem: likeliest, began: now, codes: make(map[status.Code]bool)}
	}
	t := e.trouble
	if now.Sub(t.confirmed) >= t.doubt(now, likeliest.Code) {
		likeliest.Since = t.problem.Since
		t.problem, t.confirmed, t.codes[likeliest.Code] = likeliest, now, true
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
			e.report(snapshot, s.backupInUse(now))
		}
	}
}

func (s *Source) backupInUse(now time.Time) status.Problem {
	first := s.entries[0]
	problem := status.Problem{
		Code: status.PoolBackupInUse, Impact: status.Reduces, Since: s.activeSince,
		Text: "This backup is being mined in place of " + first.status.URL + ".",
		Cure: "If this lasts, see that pool's problem: lode goes back by itself once it works.",
	}
	if wait := first.absence.until.Sub(now); wait > time.Minute {
		problem.Cure = fmt.Sprintf("See that pool's problem: lode tries it again in %s, or after lode reload.", logs.Seconds(wait.Seconds()))
	}
	return problem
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
