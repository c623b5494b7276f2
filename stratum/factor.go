package stratum

import "math"

// Pools of some algorithms mean either of two factors by a difficulty, and do not say
// which: see [work.Rules.LargerFactor]. A weak share is good only under the larger
// factor, and a strong share under both. This file weighs the answers to them.

// Evidence is the logarithm of a likelihood ratio, of the larger factor to the usual factor.
const (
	enoughEvidence = 9  // This much decides the factor, either way.
	maxEvidence    = 40 // Evidence stops growing here, since a pool may change its factor.
	acceptEvidence = 3  // An accepted weak share adds this much.
)

// forgivingRun is how many weak shares a pool must accept in a row to show that the
// probes which it refused were strays. Strays must not add up over months.
const forgivingRun = 16

// These are the least chances that a healthy pool refuses a good share.
const (
	strayLowDifficulty = 0.005
	strayRefusal       = 0.04
)

// A claim says that the pool accepts some kind of weak share.
type claim struct {
	evidence float64
	doubt    float64 // The evidence of a refusal, which waits to see whether the pool is refusing everything.
	spent    int     // How many probes the pool has refused, in whatever words.
	run      int     // How many such shares the pool has accepted since the last of those probes.
}

func (c *claim) proved() bool { return c.evidence >= enoughEvidence }

// A factorTrial is what a client has learned of its pool's factor, over all connections.
type factorTrial struct {
	// A pool with the usual factor may also accept a share that meets an earlier
	// difficulty. Such shares have their own claim, which lapses with each change.
	larger, lenient claim

	open      bool    // Jobs have the larger factor's target.
	announced bool    // The log has said that the pool has the larger factor.
	prior     float64 // The evidence that the pool's software gives.
	refusals  float64 // The recent part of the strong shares that were refused.
	suspended bool    // No probe may go until the pool accepts a strong share.
}

// refuted reports whether the pool has the usual factor, or has cost all the rejects that it may.
func (t *factorTrial) refuted() bool {
	return !t.larger.proved() && (t.larger.spent+t.lenient.spent >= maxRiskedRejects ||
		t.prior+min(t.larger.evidence, t.lenient.evidence) <= -enoughEvidence)
}

// probeRefused counts a probe against the rejects that a pool may be given.
func (t *factorTrial) probeRefused(c *claim) {
	c.spent, c.run, t.suspended = c.spent+1, 0, true
}

// weakAccepted raises a claim's evidence, up to a limit.
func (t *factorTrial) weakAccepted(c *claim, limit float64) {
	c.evidence, c.doubt = min(c.evidence+acceptEvidence, limit), 0
	if c.run++; c.run >= forgivingRun {
		c.spent = 0
	}
}

// weakRefused takes a refusal that a healthy pool gives a good share with some
// chance. Refusals with no accept between them may have one cause, and count once.
func (t *factorTrial) weakRefused(c *claim, chance float64) {
	c.doubt = max(c.doubt, -math.Log(max(chance, t.refusals)))
}

// strongJudged settles the doubts: a pool that refuses a strong share would have
// refused the weak shares before it under either factor.
func (t *factorTrial) strongJudged(accepted bool) {
	const memory = 16 // shares
	t.refusals -= t.refusals / memory
	if t.suspended = !accepted; accepted {
		t.larger.evidence -= t.larger.doubt
		t.lenient.evidence -= t.lenient.doubt
	} else {
		t.refusals += 1.0 / memory
	}
	t.larger.doubt, t.lenient.doubt = 0, 0
}
