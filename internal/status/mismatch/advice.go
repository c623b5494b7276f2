package mismatch

import (
	"fmt"
	"strings"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/work"
)

// Explain adds to a problem what the pool's job says of the algorithm that it mines.
func (f Finding) Explain(problem status.Problem) status.Problem {
	if f.Evidence != "" {
		problem.Text = strings.TrimSuffix(problem.Text, ".") + ": " + f.Evidence + "."
		problem.Cure = "It mines a coin with other epochs, which lode does not have: use the pool's port for this algorithm's own coin."
	}
	if others := f.Algorithms; len(others) > 0 {
		problem.Cure = fmt.Sprintf("It probably mines %s, so try -a %[1]s", others[0])
		if len(others) > 1 {
			problem.Cure += ", or else " + strings.Join(others[1:], " or ")
		}
		problem.Cure += "."
	}
	return problem
}

// HalveFactor adds to a problem the advice to take a job's difficulty at half the scale.
func HalveFactor(problem status.Problem, rules work.Rules, job *work.Job) status.Problem {
	scale := job.Difficulty / rules.Difficulty(work.Hash(job.Target))
	factor := scale * rules.Factor
	problem.Text = fmt.Sprintf("%s: its difficulty factor is probably %.6g, not %.6g.", strings.TrimSuffix(problem.Text, "."), factor/2, factor)
	problem.Cure = fmt.Sprintf("Try --diff-factor %.6g (-f %.6[1]g).", scale/2)
	return problem
}
