package failover

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/mismatch"
	"github.com/lodeminer/lode/internal/status/paid"
	"github.com/lodeminer/lode/work"
)

// This file has the words for a pool's trouble. It decides nothing.

var outageCures = map[status.Code]string{
	status.PoolDown:         "Check the pool's URL, the network and the pool's status page.",
	status.PoolSilent:       "Check the network, and that the URL has the pool's port for this algorithm.",
	status.PoolLoginRefused: "Check the wallet or account (-u) and the password (-p).",
}

// explain returns the likeliest reason for an outage or a shortfall. A pool that hangs
// up after refusing shares is known by what it said of them.
func (e *entry) explain() status.Problem {
	if e.outageReported() && !e.outage.afterRefusal {
		code := codeOf(e.outage.err)
		problem := status.Problem{Code: code, Text: endSentence(fmt.Sprintf("There is no work from this %s: %v", e.noun(), e.outage.err)), Cure: outageCures[code]}
		if known, ok := errors.AsType[*ConnectionError](e.outage.err); ok {
			problem.Cure = cmp.Or(known.Cure, problem.Cure)
		}
		return problem
	}

	losses := e.measure.Losses()
	percent := fmt.Sprintf("%.0f%%", 100*losses[losses.Worst()])
	switch cause := losses.Worst(); {
	case e.measure.OnlyBacklogged() && !e.outageReported():
		return status.Problem{
			Code: status.PoolBacklog, Text: "The pool takes shares more slowly than the rig finds them.",
			Cure: "Use a port of the pool with a higher difficulty, or a nearer server.",
		}
	case cause == paid.NoJob && !e.outageReported():
		return status.Problem{
			Code: status.PoolDown, Cure: e.checkAndBackUp("the network and the pool's status page"),
			Text: fmt.Sprintf("The %s keeps dropping the connection, so there is no job %s of the time.", e.noun(), percent),
		}
	case cause == paid.Unanswered && !e.outageReported():
		text := "The pool leaves " + percent + " of the shares unanswered."
		if e.measure.PaysNothing() {
			text = "The pool gives jobs, but answers no share."
		}
		return status.Problem{Code: status.PoolSilent, Text: text, Cure: e.checkAndBackUp("the network and the pool's status page")}
	case e.node != nil:
		return e.nodeProblem()
	case cause == paid.Stale && !e.measure.PaysNothing():
		return status.Problem{
			Code: status.PoolManyStale, Text: percent + " of the shares are stale.",
			Cure: "Use a nearer server of the pool, check the network, and lower any --intensity or -t.",
		}
	}
	return e.explainRejects(percent)
}

func (e *entry) explainRejects(percent string) status.Problem {
	verdicts, rules := &e.verdicts, e.source.config.Rules
	switch {
	case verdicts.WrongAlgorithm(rules):
		return e.adviseOnAlgorithm(status.Problem{
			Code: status.PoolWrongAlgorithm, Text: refusesAll(verdicts.Words),
			Cure: "Check that -a names the pool's algorithm, and any --diff-factor or --diff-multiplier.",
		})
	case e.measure.PaysNothing():
		problem := status.Problem{Code: status.PoolNotPaying, Text: refusesAll(e.words), Cure: e.checkAndBackUp("the pool's status page and your account there")}
		if verdicts.Job != nil && mismatch.Examine(rules, verdicts.Job).Evidence != "" {
			return e.adviseOnAlgorithm(problem) // A pool that switches coins has moved to another variant.
		}
		if e.words == "" && !verdicts.SameAlgorithm {
			problem.Cure = "It gives no reason, so check your account there, and that its port is for this coin."
		}
		return problem
	case e.statesDifficulty() && verdicts.WrongFactor(rules):
		problem := status.Problem{Code: status.PoolWrongFactor, Text: "The pool rejects about half the shares" + saying(verdicts.Words)}
		return mismatch.HalveFactor(problem, rules, verdicts.Job)
	}
	return status.Problem{
		Code: status.PoolManyRejects, Text: fmt.Sprintf("The pool rejects %s of the shares%s.", percent, saying(e.rejectWords)),
		Cure: "The shares were verified before they were sent, so ask the pool.",
	}
}

// adviseOnAlgorithm names no other algorithm while another pool pays for this one,
// since following that advice would end the pay.
func (e *entry) adviseOnAlgorithm(problem status.Problem) status.Problem {
	problem = mismatch.Examine(e.source.config.Rules, e.verdicts.Job).Explain(problem)
	pays := func(other *entry) bool { return other != e && other.verdicts.SameAlgorithm && !other.earnsNothing() }
	if slices.ContainsFunc(e.source.entries, pays) {
		problem.Cure = "Another pool accepts this algorithm's shares, so check this pool's address and port before you change -a."
	}
	return problem
}

func (e *entry) checkAndBackUp(what string) string {
	if len(e.source.entries) > 1 {
		return "Check " + what + "."
	}
	return "Check " + what + ", and name a backup with a second -o."
}

// statesDifficulty reports whether the pool's dialect has difficulties, which -f can
// scale. The other dialects give targets.
func (e *entry) statesDifficulty() bool {
	return e.status.Dialect == string(work.StratumV1) || e.status.Dialect == string(work.NiceHash)
}

func refusesAll(reason string) string { return "The pool refuses every share" + saying(reason) + "." }

// saying quotes a pool's reason within a sentence, if it gave one.
func saying(reason string) string {
	if reason == "" {
		return ""
	}
	return fmt.Sprintf(", saying %q", reason)
}

// endSentence adds a full stop, unless the text ends in a question.
func endSentence(text string) string {
	if strings.HasSuffix(text, "?") {
		return text
	}
	return text + "."
}
