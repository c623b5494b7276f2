// Command keccakasm writes the vector kernels of kernels/keccak.
package main

//go:generate go run . -out ../../../../kernels/keccak/search_amd64.s -stubs ../../../../kernels/keccak/search_amd64.go -pkg keccak

import (
	"math/bits"

	"github.com/lodeminer/lode/internal/algo/gen/asm"
	"github.com/lodeminer/lode/internal/algo/gen/vector"
	"github.com/lodeminer/lode/internal/algo/keccakf"
)

const (
	nonceLane = 9
	topLane   = 3
	lastRound = keccakf.Rounds - 1
)

// A plan is the order of a search's work. Each was found by timing.
type plan struct {
	// batches take turns, a round each. A round must wait for all the parities of
	// the one before; a second batch fills that wait, but overflows the registers.
	batches int
	// roundsEach is the length of the loop over rounds 2 to 22. Written out, they
	// overflow the micro-op cache when the core's other thread is busy.
	roundsEach int
	// inRegisters is how many of a batch's 30 values stay there as the loop turns.
	inRegisters int
	// rowsAhead is how far rho runs before chi, to mix their instructions.
	rowsAhead int
	// sumAfter lists the rows after which the parities catch up.
	sumAfter []int
}

func main() {
	search("searchAVX512", vector.AVX512, plan{batches: 1, roundsEach: 7, inRegisters: 30, rowsAhead: 1, sumAfter: []int{4}})
	search("searchAVX512Pair", vector.AVX512, plan{batches: 2, roundsEach: 3, inRegisters: 15, sumAfter: []int{1, 2, 4}})
	search("searchAVX2", vector.AVX2, plan{batches: 1, roundsEach: 3, inRegisters: 10, sumAfter: []int{1, 2, 4}})
	asm.Generate()
}

// search emits a function whose input is the state of nonce 0, after the first
// round's theta, rho and pi.
func search(name string, isa vector.ISA, plan plan) {
	s := vector.NewSearch(name, isa, 8, "[25]uint64")

	p := s.NewProgram()
	var batches []*keccak
	for batch := range plan.batches {
		batches = append(batches, begin(s, p, plan, batch))
	}
	for _, k := range batches {
		k.round(1)
		k.leave()
	}
	s.Run(0, p)

	s.Repeat((lastRound-2)/plan.roundsEach, middle(s, batches, plan.roundsEach))

	p = s.NewProgram()
	for _, k := range batches {
		k.resume(p)
		k.round(lastRound) // only what leads to the top lane is kept
		s.Report(k.a[topLane])
	}
	s.Run(0, p)
	s.Finish()
}

// begin returns a batch's state after the first round. Theta, rho and pi are
// linear, so all they do with a nonce is to add it, turned, to eleven lanes.
func begin(s *vector.Search, p *vector.Program, plan plan, batch int) *keccak {
	traces := keccakf.State{nonceLane: 1}
	traces.Theta()
	traces.RhoPi()

	k := &keccak{Program: p, plan: plan}
	k.carry = s.NewCarry(len(k.a)+len(k.d), plan.inRegisters)
	nonces := k.Nonces(batch)
	k.chiIota([]int{0}, func(lane int) *vector.Value {
		b := s.Input(s.Inputs().Index(lane))
		if traces[lane] == 0 {
			return b
		}
		return k.Xor(k.Rotate64(nonces, bits.TrailingZeros64(traces[lane])), b)
	})
	return k
}

// middle returns the body of the loop over rounds 2 to 22.
func middle(s *vector.Search, batches []*keccak, roundsEach int) *vector.Program {
	p := s.NewProgram()
	for _, k := range batches {
		k.resume(p)
	}
	for first := 2; first < 2+roundsEach; first++ {
		var rounds []int
		for round := first; round < lastRound; round += roundsEach {
			rounds = append(rounds, round)
		}
		for _, k := range batches {
			k.round(rounds...)
		}
	}
	for _, k := range batches {
		k.leave()
	}
	return p
}
