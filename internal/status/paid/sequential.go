package paid

import (
	"math"
	"slices"
	"time"
)

// A test finds healthy work short less than once in falseAlarmEvery, whatever the
// pace of its observations.
const falseAlarmEvery = 10 * 365 * 24 * time.Hour

// Scores are natural logarithms of odds.
var (
	// proof is the score at which work is short.
	proof = math.Log(falseAlarmEvery.Seconds())
	// doubt is the score under which it no longer is. It lies so far below proof
	// that luck seldom ends a real shortfall.
	doubt = proof - 11
)

// maxSpan keeps the score that a test starts from under doubt.
const maxSpan = time.Hour

// Hypotheses are the parts of some work that may be lost: the most that is healthy,
// and shortfalls of several sizes. A large shortfall is proved soonest by a large
// hypothesis, and a small shortfall only by a small one.
type Hypotheses struct {
	Healthy float64
	Short   [3]float64
}

// A Test is Page's cumulative sum, for several hypotheses at once. Each has a score:
// the logarithm of the odds that such a shortfall began at some recent time, against
// the odds that all is well. The zero value has seen nothing.
//
// A score never starts below the logarithm of the seconds between observations, since
// trouble has that much more time to begin. So rare shares need less evidence than
// frequent shares, for the same time between false alarms.
type Test struct {
	scores [len(Hypotheses{}.Short)]float64
	short  bool
}

// AddTrials takes a number of independent trials, which may be a fraction, of which a
// part was lost. A whole trial lasts span. It reports whether they prove a shortfall,
// as any further loss does while the scores stay at the level of proof.
func (t *Test) AddTrials(h Hypotheses, trials, lost float64, span time.Duration) (proved bool) {
	return t.add(h, span, func(short float64) float64 {
		return trials * (lost*math.Log(short/h.Healthy) + (1-lost)*math.Log((1-short)/(1-h.Healthy)))
	})
}

// AddFinds takes the finds of some hashes that should give a number on average.
// One find takes span. It reports whether they prove a shortfall.
func (t *Test) AddFinds(h Hypotheses, expected, found float64, span time.Duration) (proved bool) {
	return t.add(h, span, func(short float64) float64 {
		return expected*(short-h.Healthy) + found*math.Log((1-short)/(1-h.Healthy))
	})
}

// add takes the logarithm of how much likelier an observation is under a shortfall
// than in health.
func (t *Test) add(h Hypotheses, span time.Duration, evidence func(short float64) float64) (proved bool) {
	least := math.Log(min(span, maxSpan).Seconds())
	for i, short := range h.Short {
		t.scores[i] = max(t.scores[i], least) + evidence(short)
	}
	// The scores are lowered together, so that a long shortfall is forgiven as soon as
	// a brief one, and only its likeliest size stays near proof.
	excess := slices.Max(t.scores[:]) - proof
	for i := range t.scores {
		t.scores[i] -= max(excess, 0)
	}
	proved = excess > 1e-9
	t.short = proved || t.short && t.Suspect()
	return proved
}

// Short reports whether a shortfall has been proved, and has not since come into doubt.
func (t *Test) Short() bool { return t.short }

// Suspect reports whether there is much evidence of a shortfall, if not yet proof.
func (t *Test) Suspect() bool { return slices.Max(t.scores[:]) > doubt }

// Excuse takes back the verdict but keeps the evidence, so little more proves it again.
func (t *Test) Excuse() { t.short = false }
