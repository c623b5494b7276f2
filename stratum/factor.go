package stratum

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math/big"

	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/internal/status/reject"
	"github.com/lodeminer/lode/work"
)

// For some algorithms the pool software NOMP has twice the factor of other pools:
// [work.Rules.NOMPFactor]. A miner that uses the usual factor there finds shares
// that are twice as hard as NOMP asked for, and is credited half its work.

const (
	// nompSubscription starts every subscription id of NOMP and its forks.
	nompSubscription = "deadbeefcafebabe"
	// nompTolerance is under the 0.99 of its difficulty at which NOMP still accepts a share.
	nompTolerance = 0.98
	// enoughProofs in a row show that the pool has NOMP's factor.
	enoughProofs = 16
)

// A factorTrial is what a client has learned about NOMP's factor at its pool,
// over all connections. Forks of NOMP look the same but may have the usual factor.
//
// An easy share meets its target only under NOMP's factor. A proof
// is an accepted share that no pool with the usual factor would have accepted.
type factorTrial struct {
	applied           bool
	rejects           int  // rejected easy shares; maxRiskedRejects of them end the trial
	recent            int  // how many of those came after the last accepted share
	tookAny, tookEasy bool // the pool has accepted any share, and an easy share

	// These start again with each connection.
	active bool // the pool is NOMP, and the user has given no factor
	proofs int  // how many have come in a row
	outage bool // the pool is rejecting shares that meet either factor
}

// checkFactor starts the trial at a pool that is NOMP, unless the user has given a
// factor. If that factor changes nothing, it gives advice.
func (s *session) checkFactor(subscriptions json.RawMessage) {
	usual, nomp := s.options.Rules.Factor, s.options.Rules.NOMPFactor
	disputed := bytes.Contains(subscriptions, []byte(nompSubscription)) && nomp != 0
	allowed := s.pool.DiffFactor == nil && s.pool.DiffMultiplier == nil
	if disputed && !allowed && s.pool.Scale().Cmp(big.NewRat(1, 1)) == 0 {
		logs.Send(s.limitedLog(), event.FactorAdvised{Pool: s.pool.String(), Factor: nomp, Usual: usual})
	}
	s.factor.active, s.factor.proofs, s.factor.outage = disputed && allowed, 0, false
	s.updateFactor()
}

// updateFactor applies NOMP's factor or takes it back, as the trial now stands.
func (s *session) updateFactor() {
	apply := s.factor.active && s.factor.rejects < maxRiskedRejects
	if apply == s.factor.applied {
		return
	}
	s.factor.applied = apply
	rules := s.options.Rules
	changed := event.FactorChanged{Pool: s.pool.String(), Factor: rules.Factor, Usual: rules.Factor}
	if apply {
		changed.Factor = rules.NOMPFactor
	}
	logs.Send(s.limitedLog(), changed)
	s.next = s.rescaled(s.next)
	s.reissue(s.rescaled(s.current))
}

// isEasy reports whether a share needs NOMP's factor, at its job's difficulty or
// at the pool's latest.
func (s *session) isEasy(share work.Share) bool {
	return s.factor.active && s.options.Rules.Difficulty(share.Hash) < max(share.Template.Job.Difficulty, s.next.difficulty)
}

// wouldProve reports whether a share is too weak, under the usual factor, for
// every difficulty by which the pool may judge it.
func (s *session) wouldProve(share work.Share) bool {
	lowest := min(share.Template.Job.Difficulty, s.next.difficulty, cmp.Or(s.previous, s.next.difficulty))
	return s.options.Rules.Difficulty(share.Hash) < nompTolerance*lowest
}

// learnFactor takes a verdict, and reports whether the share was rejected for
// NOMP's factor. Verdicts on jobs that have ended say nothing: some pools accept
// any share of such a job, and others reject them with any reason.
func (s *session) learnFactor(share work.Share, outcome Outcome, why reject.Cause) (corrected bool) {
	if !s.factor.active || !s.isLive(share.Template.Job) {
		return false
	}
	switch {
	case outcome == Accepted:
		s.factor.accepted(s.isEasy(share), s.wouldProve(share))
	case outcome == Rejected && why.Hash != reject.Unrelated:
		corrected = s.factor.rejected(s.isEasy(share), why)
	}
	s.updateFactor()
	return corrected
}

func (t *factorTrial) accepted(easy, proof bool) {
	t.tookAny, t.tookEasy = true, t.tookEasy || easy
	t.recent, t.outage = 0, false
	if !proof {
		return
	}
	if t.proofs++; t.proofs >= enoughProofs {
		t.rejects = 0 // stray rejects must not add up over months
	}
}

// rejected reports whether the reject counts against NOMP's factor.
func (t *factorTrial) rejected(easy bool, why reject.Cause) bool {
	switch {
	case !easy: // so the factor was not the cause of the rejects just before it either
		t.rejects, t.recent, t.outage = t.rejects-t.recent, 0, true
		return false
	case t.outage, t.proofs >= enoughProofs && !why.LowDifficulty():
		return false
	}
	t.rejects, t.recent, t.proofs = t.rejects+1, t.recent+1, 0
	return true
}

// unanswered counts an easy share that a pool has hung up on or passed over as a
// reject, unless it has accepted such a share before.
func (t *factorTrial) unanswered() {
	if !t.tookEasy {
		t.rejects++
	}
}

// hasRoom reports whether one more easy share could be rejected, as well as the
// pending shares, without passing maxRiskedRejects.
func (t *factorTrial) hasRoom(pending int) bool {
	return !t.applied || t.proofs >= enoughProofs || t.rejects+pending < maxRiskedRejects
}
