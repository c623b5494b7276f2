// Command keccakasm writes the vector kernels of kernels/keccak.
package main

//go:generate go run . -out ../../../../kernels/keccak/search_amd64.s -stubs ../../../../kernels/keccak/search_amd64.go -pkg keccak

import (
	"math/bits"

	"github.com/lodeminer/lode/internal/algo/gen/asm"
	"github.com/lodeminer/lode/internal/algo/gen/keccakround"
	"github.com/lodeminer/lode/internal/algo/gen/vector"
	"github.com/lodeminer/lode/internal/algo/keccakf"
)

const (
	nonceLane = 9
	topLane   = 3
)

func main() {
	search("searchAVX512", vector.AVX512, 1, keccakround.Plan{RoundsEach: 7, InRegisters: 30, RowsAhead: 1, SumAfter: []int{4}})
	// A round must wait for all the parities of the one before. A second batch fills
	// that wait, but overflows the registers.
	search("searchAVX512Pair", vector.AVX512, 2, keccakround.Plan{RoundsEach: 3, InRegisters: 15, SumAfter: []int{1, 2, 4}})
	search("searchAVX2", vector.AVX2, 1, keccakround.Plan{RoundsEach: 3, InRegisters: 10, SumAfter: []int{1, 2, 4}})
	asm.Generate()
}

// search emits a function whose input is the state of nonce 0, after the first
// round's theta, rho and pi.
func search(name string, isa vector.ISA, batches int, plan keccakround.Plan) {
	s := vector.NewSearch(name, isa, 8, "[25]uint64")

	p := s.NewProgram()
	var states []*keccakround.State
	for batch := range batches {
		states = append(states, firstRound(s, p, plan, batch))
	}
	for _, state := range states {
		state.Round(1)
		state.Save()
	}
	s.Run(0, p)

	keccakround.Loop(s.Function, 2, states...)

	p = s.NewProgram()
	for _, state := range states {
		state.Restore(p)
		state.Round(keccakf.Rounds - 1) // only what leads to the top lane is kept
		s.Report(state.Lanes[topLane])
	}
	s.Run(0, p)
	s.Finish()
}

// firstRound returns a batch's state after round 0. Theta, rho and pi are linear,
// so all they do with a nonce is to xor it, rotated, into eleven lanes.
func firstRound(s *vector.Search, p *vector.Program, plan keccakround.Plan, batch int) *keccakround.State {
	reached := keccakf.State{nonceLane: 1} // where the lane's lowest bit goes
	reached.Theta()
	reached.RhoPi()

	state, nonces := keccakround.New(s.Function, p, plan), s.Nonces(p, batch)
	state.FinishRound([]int{0}, func(lane int) *vector.Value {
		b := s.Input(s.Inputs().Index(lane))
		if reached[lane] == 0 {
			return b
		}
		return p.Xor(p.Rotate64(nonces, bits.TrailingZeros64(reached[lane])), b)
	})
	return state
}
