package failover

import (
	"fmt"
	"strings"
	"time"

	"github.com/lodeminer/lode/internal/source"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/work"
)

const (
	// The diagnosis looks at the last few verdicts, and speaks once enough of
	// them are rejects.
	recentVerdicts = 24
	enoughRejects  = 6
	advicePeriod   = 5 * time.Minute
	// doubtfulMargin is the most that a share can beat its target by and still
	// be refused by a pool whose factor is half the miner's.
	doubtfulMargin = 2.05
)

// A diagnosis says why a pool rejects shares that the host has verified.
type diagnosis struct {
	rules work.Rules

	recent  []judgedShare // oldest first
	paid    *work.Job     // of the last accepted share
	advice  string
	advised time.Time
}

type judgedShare struct {
	rejected bool
	margin   float64 // how many times over the share met its target
}

// add returns advice if there is some that has not just been given.
func (d *diagnosis) add(v source.Verdict) string {
	rejected := v.Result == status.Rejected
	if v.Result != status.Accepted && (!rejected || hasOtherCause(v.Reason)) {
		return ""
	}
	margin := work.Target(v.Share.Hash).Hashes() / v.Share.Template.Job.Target.Hashes()
	d.recent = append(d.recent[max(len(d.recent)+1-recentVerdicts, 0):], judgedShare{rejected, margin})
	if !rejected {
		d.paid = v.Share.Template.Job
		return ""
	}
	advice := d.diagnose(v.Share.Template.Job)
	if advice == "" || advice == d.advice && time.Since(d.advised) < advicePeriod {
		return ""
	}
	d.advice, d.advised = advice, time.Now()
	return advice
}

func hasOtherCause(reason string) bool {
	reason = strings.ToLower(reason)
	return strings.Contains(reason, "duplicate") || strings.Contains(reason, "authori") || strings.Contains(reason, "time")
}

// diagnose tells the two usual mistakes apart. With the wrong algorithm every
// share fails, however good; with the wrong factor, only the weaker half.
func (d *diagnosis) diagnose(job *work.Job) string {
	rejects, bestMargin := 0, 0.0
	for _, s := range d.recent {
		if s.rejected {
			rejects, bestMargin = rejects+1, max(bestMargin, s.margin)
		}
	}
	switch accepts := len(d.recent) - rejects; {
	case rejects < enoughRejects:
	case accepts == 0 && job == d.paid: // that job is just over
	case accepts == 0 && (bestMargin > doubtfulMargin || rejects == recentVerdicts):
		return d.wrongAlgorithm()
	case accepts > 0 && bestMargin <= doubtfulMargin && !d.rules.Family.Traits().Minted:
		return d.wrongFactor(job)
	case len(d.recent) == recentVerdicts && min(accepts, rejects) >= recentVerdicts/3 && d.flips() > 4 && d.rules.Family.Traits().DisputedFactor:
		return d.wrongFactor(job)
	}
	return ""
}

// flips counts changes of verdict, of which a mere outage has two at most.
func (d *diagnosis) flips() (n int) {
	for i := 1; i < len(d.recent); i++ {
		if d.recent[i].rejected != d.recent[i-1].rejected {
			n++
		}
	}
	return n
}

func (d *diagnosis) wrongAlgorithm() string {
	if other := d.rules.Lookalike; other != "" {
		return fmt.Sprintf("the pool rejects every share: it probably mines %s, so try -a %s", other, other)
	}
	return "the pool rejects every share: check that -a names its algorithm, and any --diff-factor or --diff-multiplier"
}

func (d *diagnosis) wrongFactor(job *work.Job) string {
	scale := job.Difficulty / d.rules.Difficulty(work.Hash(job.Target))
	factor := scale * float64(d.rules.Factor)
	return fmt.Sprintf("the pool rejects about half the shares: its difficulty factor is probably %.6g, not %.6g, so try --diff-factor %.6g (-f %.6[3]g)",
		factor/2, factor, scale/2)
}
