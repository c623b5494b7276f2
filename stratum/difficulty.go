package stratum

import (
	"errors"
	"math/big"

	"github.com/lodeminer/lode/work"
)

// unitDifficulty holds until a pool sets another.
var unitDifficulty = big.NewRat(1, 1)

// A shareTarget is what a job's shares must meet. A job keeps the one it began with.
type shareTarget struct {
	target     work.Target
	difficulty float64
}

func (s *session) targetAt(difficulty *big.Rat) shareTarget {
	stated, _ := difficulty.Float64()
	return shareTarget{s.options.Rules.Target(new(big.Rat).Quo(difficulty, s.pool.Scale())), stated}
}

// explicitTarget takes a target as it is: only difficulties are scaled.
func (s *session) explicitTarget(target work.Target) shareTarget {
	return shareTarget{target, s.options.Rules.Difficulty(work.Hash(target))}
}

func (s *session) setDifficulty(params *fields) error {
	difficulty := params.difficulty()
	next := s.targetAt(difficulty)
	switch {
	case params.err != nil:
		return params.err
	case next.target == work.Target{}:
		return errors.New("its difficulty is more than any hash can meet")
	case s.options.Rules.Family.Traits().Minted && difficulty.Cmp(unitDifficulty) > 0:
		return errors.New("its difficulty is above 1, which would pass over coins")
	}
	s.shareTarget = next
	return nil
}

func (s *session) setTarget(params *fields) error {
	target := work.Target(params.hash("target"))
	params.require(target != work.Target{}, "target", "zero")
	if params.err == nil {
		s.shareTarget = s.explicitTarget(target)
	}
	return params.err
}
