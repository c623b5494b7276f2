package stratum

import (
	"errors"
	"math/big"

	"github.com/lodeminer/lode/work"
)

// unitDifficulty holds until a pool sets another.
var unitDifficulty = big.NewRat(1, 1)

// terms are what the next job's shares must meet. Jobs that are out keep theirs.
type terms struct {
	target     work.Target
	difficulty float64
}

func (s *session) termsAt(difficulty *big.Rat) terms {
	stated, _ := difficulty.Float64()
	return terms{s.options.Rules.Target(new(big.Rat).Quo(difficulty, s.pool.Scale())), stated}
}

// termsFor takes a target as it is: only difficulties are open to scaling.
func (s *session) termsFor(target work.Target) terms {
	return terms{target, s.options.Rules.Difficulty(work.Hash(target))}
}

func (s *session) setDifficulty(params *fields) error {
	difficulty := params.difficulty()
	next := s.termsAt(difficulty)
	switch {
	case params.err != nil:
		return params.err
	case next.target == work.Target{}:
		return errors.New("its difficulty is more than any hash can meet")
	case s.options.Rules.Family.Traits().Minted && difficulty.Cmp(unitDifficulty) > 0:
		return errors.New("its difficulty is above 1, which would pass over coins")
	}
	s.terms = next
	return nil
}

func (s *session) setTarget(params *fields) error {
	target := work.Target(params.hash("target"))
	params.require(target != work.Target{}, "target", "zero")
	if params.err == nil {
		s.terms = s.termsFor(target)
	}
	return params.err
}
