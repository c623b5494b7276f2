package failover

import (
	"slices"
	"time"

	"github.com/lodeminer/lode/internal/status"
)

// current returns the pool in use, also while it makes a quick reconnection.
func (s *Source) current() *entry {
	if s.active == nil && s.lastActive != nil && s.lastActive.reconnecting() {
		return s.lastActive
	}
	return s.active
}

// reportProblems adds those of the pool in use, and of the pools that would be
// used if they worked. The others are not connected, so nothing is known of them.
func (s *Source) reportProblems(snapshot *status.Snapshot) {
	now, current := s.clock.Now(), s.current()
	impact := status.Reduces // that of a pool which earns nothing
	if current == nil {
		impact = status.Stops
	}
	for i, e := range s.entries {
		if e == current {
			e.report(snapshot, e.problemsInUse(now, snapshot.Devices)...)
			if first := s.entries[0]; i > 0 && (first.down || first.payment.failing()) {
				e.report(snapshot, s.backupProblem())
			}
			impact = status.Harmless
		} else if problem, ok := e.failure(now); ok && e.needed {
			problem.Impact = impact
			e.report(snapshot, problem)
		}
	}
}

func (e *entry) report(snapshot *status.Snapshot, problems ...status.Problem) {
	for _, problem := range problems {
		problem.Subject = status.Subject{Kind: status.OfPool, Name: e.status.URL}
		snapshot.Report(problem)
	}
}

// failure returns the reason why a pool earns nothing, if there is one.
func (e *entry) failure(now time.Time) (status.Problem, bool) {
	switch {
	case e.outageReported():
		return e.outage.problem(e.noun()), true
	case e.silence.connections >= unansweredConnections:
		return e.silence.problem(), true
	case e.diagnosis.found(now, status.PoolWrongAlgorithm):
		return e.weighAgainstOtherPools(e.diagnosis.problem), true
	case e.payment.unpaid() && e.node != nil:
		return e.payment.nodeProblem(), true
	case e.payment.unpaid():
		if problem, ok := e.diagnosis.explain(e.payment.problem(), e.source.config.Rules); ok {
			return e.weighAgainstOtherPools(problem), true
		}
		return e.payment.problem(), true
	}
	return status.Problem{}, false
}

// weighAgainstOtherPools takes back the advice to change the algorithm if another
// pool pays for this one, since following it would end that pay.
func (e *entry) weighAgainstOtherPools(problem status.Problem) status.Problem {
	pays := func(other *entry) bool {
		return other != e && other.status.Shares[status.Accepted] > 0 && !other.payment.unpaid() && !other.outageReported()
	}
	if slices.ContainsFunc(e.source.entries, pays) {
		problem.Cure = "Another pool accepts this algorithm's shares, so check this pool's address and port before you change -a."
	}
	return problem
}

func (e *entry) problemsInUse(now time.Time, devices []status.Device) (problems []status.Problem) {
	if problem, ok := e.failure(now); ok {
		problem.Impact = status.Stops
		return []status.Problem{problem}
	}
	if e.diagnosis.found(now, status.PoolWrongFactor) {
		problems = append(problems, e.diagnosis.problem)
	} else if e.rejects.high() {
		problems = append(problems, e.rejects.rejectsProblem())
	}
	if e.stale.high() {
		problems = append(problems, e.stale.staleProblem())
	}
	if e.shareTime.tooLong(now, devices) {
		problems = append(problems, e.shareTime.problem(e.status.Difficulty))
	}
	return problems
}

func (s *Source) backupProblem() status.Problem {
	return status.Problem{
		Code: status.PoolBackupInUse, Impact: status.Reduces, Since: s.activeSince,
		Text: "This backup is being mined in place of " + s.entries[0].status.URL + ".",
		Cure: "If this lasts, see that pool's last error: lode goes back by itself once it works.",
	}
}

// symptoms are what the problems of a pool are drawn from.
type symptoms struct {
	outage         *outage // nil while the pool gives work
	silence        silence
	payment        payment
	diagnosis      diagnosis
	rejects, stale lossRate
	shareTime      shareTime
}

// review brings up to date the symptoms that change with time alone.
func (e *entry) review(now time.Time, hashrate float64) {
	if !e.needed && e.stop == nil {
		e.symptoms = symptoms{} // they will be out of date when it is next needed
	}
	e.reviewOutage(now)
	if e == e.source.active && e.node == nil { // a long wait for a block is normal
		e.shareTime.review(now, e.status.ShareHashes, hashrate)
	}
}
