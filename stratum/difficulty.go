package stratum

import (
	"errors"
	"math/big"
	"time"

	"github.com/lodeminer/lode/internal/status/reject"
	"github.com/lodeminer/lode/work"
)

// unitDifficulty holds until a pool sets another.
var unitDifficulty = big.NewRat(1, 1)

// A shareTarget is what a job's shares must meet.
type shareTarget struct {
	target     work.Target
	difficulty float64  // on the pool's scale
	stated     *big.Rat // the difficulty, unrounded; nil if the pool gave the target itself
}

// An enforcement is what a pool does, between raising the difficulty and
// sending the next job, with shares that meet only the old difficulty.
type enforcement int

const (
	enforcementUnknown enforcement = iota
	enforcedAtNextJob              // it accepts them, as the protocol says
	enforcedAtOnce                 // it rejects them, as Miningcore and yiimp do
)

// difficulties is a session's record of what the pool has asked for.
type difficulties struct {
	current shareTarget // the last job's target
	next    shareTarget // the pool's latest target, for the next job
	// The last two difficulties that the pool has announced, or 0. NOMP accepts either.
	announced, previous float64
	changed             time.Time   // when the pool announced the later of those
	enforcement         enforcement // how the pool enforces next
}

// targetAt uses the larger factor while the pool may have it. A difficulty that gives
// the block's own target under the usual factor is meant under that factor.
func (s *session) targetAt(difficulty *big.Rat) shareTarget {
	rules := s.options.Rules
	target := rules.Target(new(big.Rat).Quo(difficulty, s.pool.Scale()))
	if s.factor.open && !s.bits.matches(target) {
		rules.Factor = rules.LargerFactor
		target = rules.Target(difficulty)
	}
	rounded, _ := difficulty.Float64()
	return shareTarget{target, rounded, difficulty}
}

// explicitTarget takes a target as it is: only difficulties are scaled.
func (s *session) explicitTarget(target work.Target) shareTarget {
	return shareTarget{target: target, difficulty: s.options.Rules.Difficulty(work.Hash(target))}
}

// rescaled returns t under the factor that is now in force.
func (s *session) rescaled(t shareTarget) shareTarget {
	if t.stated == nil {
		return t
	}
	return s.targetAt(t.stated)
}

func (s *session) setDifficulty(params *fields) error {
	difficulty := params.difficulty()
	next := s.targetAt(difficulty)
	switch {
	case params.err != nil:
		return params.err
	case next.target == work.Target{}:
		return errors.New("its difficulty is more than any hash can meet")
	case s.options.Rules.Minted && difficulty.Cmp(unitDifficulty) > 0:
		return errors.New("its difficulty is above 1, which would pass over coins")
	}
	s.setNext(next)
	return nil
}

func (s *session) setTarget(params *fields) error {
	target := params.fullTarget()
	if params.err == nil {
		s.setNext(s.explicitTarget(target))
	}
	return params.err
}

// setNext takes a difficulty that came apart from any job.
func (s *session) setNext(next shareTarget) {
	if next.difficulty == s.announced && next.target == s.next.target {
		return
	}
	s.next, s.announced, s.previous = next, next.difficulty, s.announced
	s.changed, s.factor.lenient.evidence = s.now(), min(s.factor.lenient.evidence, 0)
	s.takesWeak.Store(s.factor.larger.proved())
	if s.enforcement = enforcementUnknown; s.enforcesAtOnce {
		s.enforceNext()
	}
}

// enforceNext stops waiting for the next job to apply a higher difficulty.
func (s *session) enforceNext() {
	s.enforcement = enforcedAtOnce
	if s.next.difficulty > s.current.difficulty {
		s.reissue(s.next)
	}
}

// missesRaise reports whether a share meets its job's target, but not a harder target
// that the pool has set since.
func (s *session) missesRaise(share work.Share) bool {
	job := share.Template.Job
	return s.next.difficulty > job.Difficulty && !s.next.target.Accepts(share.Hash)
}

// learnEnforcement takes the verdict on a share that misses a raised difficulty,
// and reports whether it was rejected for that.
func (s *session) learnEnforcement(request *pendingRequest, outcome Outcome, why reject.Cause) (corrected bool) {
	switch {
	case outcome == Accepted && request.risk == raiseRisk && s.enforcement == enforcementUnknown:
		s.enforcement = enforcedAtNextJob
	case outcome == Rejected && why.Hash != reject.Unrelated:
		if why.LowDifficulty() && !s.enforcesAtOnce {
			s.enforcesAtOnce = true
			s.limitedLog().Info("the pool enforces a higher difficulty at once, so lode will not wait for the next job",
				"pool", s.pool.String())
		}
		s.enforceNext()
		return true
	}
	return false
}
