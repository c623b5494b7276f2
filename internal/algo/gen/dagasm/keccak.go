package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/lodeminer/lode/internal/algo/gen/keccakround"
	"github.com/lodeminer/lode/internal/algo/gen/vector"
	"github.com/lodeminer/lode/internal/algo/keccakf"
)

const (
	// laneStride separates the lanes of eight states that lie side by side.
	laneStride = 64

	// A row of the cache is 8 lanes, and Keccak-512 pads it with one more.
	rowLanes   = 8
	rowPadding = 1<<63 | 1
)

type lanes = [25]*vector.Value

// permute emits Keccak-f of as many states as a vector holds.
func permute(name string, isa vector.ISA, plan keccakround.Plan) {
	f := vector.NewFunction(name, isa, "func(lanes *uint64)")
	Doc(name + " applies Keccak-f to a vector of states, whose lanes are 64 bytes apart.")
	p := f.NewProgram()
	var input lanes
	for i := range input {
		input[i] = p.Load("lanes", laneStride*i)
	}
	last := allRounds(f, p, plan, input)
	for i, lane := range last.Lanes {
		last.Store("lanes", laneStride*i, lane)
	}
	f.Finish()
}

// nextRow is scalar, since one state is no quicker in vector registers.
func nextRow(name string, plan keccakround.Plan) {
	f := vector.NewFunction(name, vector.BMI, "func(next, previous, other, upcoming *[16]uint32)")
	Doc(name + " sets next to Keccak-512 of previous^other, and prefetches upcoming.")
	PREFETCHT0(Mem{Base: Load(Param("upcoming"), GP64())})
	p := f.NewProgram()
	var input lanes
	for i := range input {
		input[i] = p.Zero()
		if i < rowLanes {
			input[i] = p.Xor(p.Load("previous", 8*i), p.Load("other", 8*i))
		}
	}
	input[rowLanes] = p.Constant64(rowPadding)
	last := allRounds(f, p, plan, input)
	for i, lane := range last.Lanes[:rowLanes] {
		last.Store("next", 8*i, lane)
	}
	f.Finish()
}

// allRounds adds the first round to p, then a loop, and then a program for the
// last round. It returns the state at the end of that program.
func allRounds(f *vector.Function, p *vector.Program, plan keccakround.Plan, input lanes) *keccakround.State {
	s := keccakround.New(f, p, plan)
	s.Set(input)
	s.Round(0)
	s.Save()
	f.Run(0, p)
	keccakround.Loop(f, 1, s)
	s.Restore(f.NewProgram())
	s.Round(keccakf.Rounds - 1)
	f.Run(0, s.Program)
	return s
}
