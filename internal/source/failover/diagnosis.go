package failover

import (
	"fmt"
	"strings"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/mismatch"
	"github.com/lodeminer/lode/internal/status/reject"
	"github.com/lodeminer/lode/stratum"
	"github.com/lodeminer/lode/work"
)

const (
	// The diagnosis looks at the last few verdicts, and speaks once enough of
	// them are rejects.
	recentVerdicts = 24
	enoughRejects  = 6
	// A diagnosis must stand for confirmTime, which the shares that were in
	// flight at a change of target do not.
	confirmTime = time.Second
	// doubtfulMargin is the most that a share can beat its target by and still
	// be refused by a pool whose factor is half the miner's.
	doubtfulMargin = 2.05
	// At a target that takes fewer than luckyHashes, the pool's own hash of a share
	// meets it now and then by chance, whatever the miner's algorithm. It then takes
	// enoughAccepts of the recent verdicts to show that the algorithm is right.
	luckyHashes   = 1 << 20
	enoughAccepts = 4
)

// A diagnosis says why a pool rejects shares that the host has verified.
type diagnosis struct {
	recent      []judgedShare // oldest first
	rejectedJob *work.Job     // the job of the last verdict, if that was a reject

	problem status.Problem // its code is empty if there is none
	foundAt time.Time
}

type judgedShare struct {
	rejected bool
	margin   float64 // how many times over the share met its target
}

func (d *diagnosis) found(now time.Time, code status.Code) bool {
	return d.problem.Code == code && now.Sub(d.foundAt) >= confirmTime
}

// add takes a verdict. paid is whether the pool has ever accepted a share.
func (d *diagnosis) add(now time.Time, rules work.Rules, v stratum.Verdict, paid bool) {
	rejected := v.Outcome == stratum.Rejected
	if v.Outcome != stratum.Accepted && (!rejected || reject.Classify(v.Reason).Hash == reject.Unrelated) {
		return
	}
	job := v.Share.Template.Job
	margin := work.Target(v.Share.Hash).Hashes() / job.Target.Hashes()
	d.recent = append(d.recent[max(len(d.recent)+1-recentVerdicts, 0):], judgedShare{rejected, margin})
	if d.rejectedJob = nil; rejected {
		d.rejectedJob = job
	}
	if d.cured(!rejected && job.Target.Hashes() >= luckyHashes) {
		d.problem = status.Problem{}
	}
	if rejected && d.problem.Code == "" {
		d.problem, d.foundAt = d.diagnose(rules, job, paid), now
	}
}

func (d *diagnosis) cured(acceptedBeyondLuck bool) bool {
	if d.problem.Code == status.PoolWrongAlgorithm {
		return acceptedBeyondLuck || d.accepts() >= enoughAccepts
	}
	return d.flips() == 0
}

func (d *diagnosis) accepts() (n int) {
	for _, s := range d.recent {
		if !s.rejected {
			n++
		}
	}
	return n
}

// diagnose tells the two usual mistakes apart. With the wrong algorithm every
// share fails, however good; with the wrong factor, only the weaker half.
func (d *diagnosis) diagnose(rules work.Rules, job *work.Job, paid bool) status.Problem {
	rejects, bestMargin := 0, 0.0
	for _, s := range d.recent {
		if s.rejected {
			rejects, bestMargin = rejects+1, max(bestMargin, s.margin)
		}
	}
	switch accepts := d.accepts(); {
	case rejects < enoughRejects:
	case !paid && (bestMargin > doubtfulMargin || rejects == recentVerdicts):
		return wrongAlgorithm(mismatch.Examine(rules, job))
	case d.flips() <= outageFlips:
	case bestMargin <= doubtfulMargin && !rules.Minted:
		return wrongFactor(rules, job)
	case len(d.recent) == recentVerdicts && min(accepts, rejects) >= recentVerdicts/3 && d.flips() > 2*outageFlips && rules.DisputedFactor:
		return wrongFactor(rules, job)
	}
	return status.Problem{}
}

// outageFlips is the most changes of verdict that one run of rejects makes.
const outageFlips = 2

// flips counts the changes of verdict.
func (d *diagnosis) flips() (n int) {
	for i := 1; i < len(d.recent); i++ {
		if d.recent[i].rejected != d.recent[i-1].rejected {
			n++
		}
	}
	return n
}

func wrongAlgorithm(found mismatch.Finding) status.Problem {
	return withMismatch(status.Problem{
		Code: status.PoolWrongAlgorithm, Since: time.Now(),
		Text: "The pool has rejected every share, or all but a lucky few.",
		Cure: "Check that -a names the pool's algorithm, and any --diff-factor or --diff-multiplier.",
	}, found)
}

// withMismatch adds to a problem what the pool's job says of the algorithm that it mines.
func withMismatch(problem status.Problem, found mismatch.Finding) status.Problem {
	if found.Evidence != "" {
		problem.Text = strings.TrimSuffix(problem.Text, ".") + ": " + found.Evidence + "."
		problem.Cure = "It mines a coin with other epochs, which lode does not have: use the pool's port for this algorithm's own coin."
	}
	if others := found.Algorithms; len(others) > 0 {
		problem.Cure = fmt.Sprintf("It probably mines %s, so try -a %[1]s", others[0])
		if len(others) > 1 {
			problem.Cure += ", or else " + strings.Join(others[1:], " or ")
		}
		problem.Cure += "."
	}
	return problem
}

// explain adds a cause to the problem of a pool that has stopped paying, if the last
// rejected job shows one. A pool that switches coins may have moved to another variant.
func (d *diagnosis) explain(problem status.Problem, rules work.Rules) (_ status.Problem, explained bool) {
	if d.rejectedJob == nil {
		return problem, false
	}
	if found := mismatch.Examine(rules, d.rejectedJob); found.Evidence != "" {
		return withMismatch(problem, found), true
	}
	return problem, false
}

func wrongFactor(rules work.Rules, job *work.Job) status.Problem {
	scale := job.Difficulty / rules.Difficulty(work.Hash(job.Target))
	factor := scale * rules.Factor
	return status.Problem{
		Code: status.PoolWrongFactor, Impact: status.Reduces, Since: time.Now(),
		Text: fmt.Sprintf("The pool rejects about half the shares: its difficulty factor is probably %.6g, not %.6g.", factor/2, factor),
		Cure: fmt.Sprintf("Try --diff-factor %.6g (-f %.6[1]g).", scale/2),
	}
}
