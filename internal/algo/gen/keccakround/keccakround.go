// Package keccakround emits the rounds of Keccak-f[1600], for the search of
// kernels/keccak and for the hashes in Ethash's datasets.
package keccakround

import (
	"slices"

	"github.com/lodeminer/lode/internal/algo/gen/vector"
	"github.com/lodeminer/lode/internal/algo/keccakf"
)

// A Plan is the order of the rounds' work. Each is found by timing.
type Plan struct {
	// RoundsEach is how many rounds the body of [Loop] has: at least 2, so that a
	// cell's old value is out of use when its new one is stored. All written out,
	// they overflow the micro-op cache when the core's other thread is busy.
	RoundsEach int
	// InRegisters is how many of a state's 30 values stay there as the loop turns.
	InRegisters int
	// RowsAhead is how far rho runs before chi, to mix their instructions.
	RowsAhead int
	// SumAfter lists the rows after which the new lanes are xored into the parities.
	SumAfter []int
}

// A State is a vector of Keccak states, between two rounds.
type State struct {
	*vector.Program
	Lanes [25]*vector.Value

	plan  Plan
	carry vector.Carry
	theta [5]*vector.Value // what theta is about to xor into each column
}

// New returns a state whose first operations go into p. It needs [State.Set] or
// [State.FinishRound] before a round.
func New(f *vector.Function, p *vector.Program, plan Plan) *State {
	s := &State{Program: p, plan: plan}
	s.carry = f.NewCarry(len(s.Lanes)+len(s.theta), plan.InRegisters)
	return s
}

// Set gives the state its lanes.
func (s *State) Set(lanes [25]*vector.Value) {
	s.Lanes = lanes
	var columns [5][]*vector.Value
	for i, lane := range lanes {
		columns[i%5] = append(columns[i%5], lane)
	}
	s.beginTheta(columns)
}

// Round adds the round of the given number or, in a loop, of each number in turn.
func (s *State) Round(numbers ...int) {
	before := s.Lanes
	s.FinishRound(numbers, func(lane int) *vector.Value {
		from := keccakf.PiSource(lane)
		return s.Rotate64(s.Xor(s.theta[from%5], before[from]), keccakf.Rotations[from])
	})
}

// FinishRound does chi and iota, a row at a time, and begins the next round's
// theta. It asks afterPi for each lane.
func (s *State) FinishRound(numbers []int, afterPi func(lane int) *vector.Value) {
	var b []*vector.Value
	var columns [5][]*vector.Value // the terms of each one's parity
	for y := range 5 {
		for len(b) < 5*min(y+1+s.plan.RowsAhead, 5) {
			b = append(b, afterPi(len(b)))
		}
		for x := range columns {
			lane := keccakf.At(x, y)
			s.Lanes[lane] = s.XorAndNot(b[lane], b[keccakf.At(x+1, y)], b[keccakf.At(x+2, y)])
			if lane == 0 {
				s.Lanes[lane] = s.Xor(s.Lanes[lane], s.constant(numbers))
			}
			columns[x] = append(columns[x], s.Lanes[lane])
			if slices.Contains(s.plan.SumAfter, y) {
				columns[x] = []*vector.Value{s.Parity(columns[x]...)}
			}
		}
	}
	s.beginTheta(columns)
}

// beginTheta combines the parities on either side of each column. Three-input xors
// could apply both at once, in fewer instructions. But Zen 5 reads registers for
// only two of those a cycle, against four others, and loses 10%.
func (s *State) beginTheta(columns [5][]*vector.Value) {
	var parities [5]*vector.Value
	for x, terms := range columns {
		parities[x] = s.Parity(terms...)
	}
	for x := range s.theta {
		s.theta[x] = s.Xor(s.Rotate64(parities[(x+1)%5], 1), parities[(x+4)%5])
	}
}

func (s *State) constant(numbers []int) *vector.Value {
	var constants []uint64
	for _, round := range numbers {
		constants = append(constants, keccakf.RoundConstants[round])
	}
	return s.Constant64(constants...)
}

// Save ends the state's program, and keeps the state for the next.
func (s *State) Save() { s.carry.Save(s.Program, slices.Concat(s.Lanes[:], s.theta[:])) }

// Restore begins p with the state that the last program saved.
func (s *State) Restore(p *vector.Program) {
	s.Program = p
	saved := s.carry.Restore(p)
	copy(s.Lanes[:], saved)
	copy(s.theta[:], saved[len(s.Lanes):])
}

// Loop adds a stage that takes saved states from round first up to the last round,
// which is left for the caller. The states take turns, a round each.
func Loop(f *vector.Function, first int, states ...*State) {
	const last = keccakf.Rounds - 1
	p, roundsEach := f.NewProgram(), states[0].plan.RoundsEach
	for _, s := range states {
		s.Restore(p)
	}
	for start := first; start < first+roundsEach; start++ {
		var rounds []int
		for round := start; round < last; round += roundsEach {
			rounds = append(rounds, round)
		}
		for _, s := range states {
			s.Round(rounds...)
		}
	}
	for _, s := range states {
		s.Save()
	}
	f.Repeat((last-first)/roundsEach, p)
}
