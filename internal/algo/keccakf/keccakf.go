// Package keccakf is the permutation Keccak-f[1600], a step at a time, for the
// kernels and generators that need single steps.
package keccakf

import "math/bits"

// Rounds is the number of rounds in the permutation.
const Rounds = 24

// A State is five rows of five lanes.
type State [25]uint64

// Rotations says how far rho rotates each lane to the left.
var Rotations = [25]int{
	0, 1, 62, 28, 27,
	36, 44, 6, 55, 20,
	3, 10, 43, 25, 39,
	41, 45, 15, 21, 8,
	18, 2, 61, 56, 14,
}

// RoundConstants are what iota mixes into lane 0.
var RoundConstants = [Rounds]uint64{
	0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000,
	0x000000000000808b, 0x0000000080000001, 0x8000000080008081, 0x8000000000008009,
	0x000000000000008a, 0x0000000000000088, 0x0000000080008009, 0x000000008000000a,
	0x000000008000808b, 0x800000000000008b, 0x8000000000008089, 0x8000000000008003,
	0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
	0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
}

// At returns the index of the lane in column x and row y, which wrap around.
// Neither may be negative.
func At(x, y int) int { return x%5 + 5*(y%5) }

// Pi returns the index that pi moves a lane to.
func Pi(lane int) int {
	x, y := lane%5, lane/5
	return At(y, 2*x+3*y)
}

// PiSource returns the index of the lane that pi moves to the given one.
func PiSource(lane int) int {
	x, y := lane%5, lane/5
	return At(x+3*y, x)
}

// Permute applies all the rounds.
func (a *State) Permute() {
	for round := range Rounds {
		a.Theta()
		a.RhoPi()
		a.Chi()
		a.Iota(round)
	}
}

// Theta mixes into each lane the parities of the columns on either side.
func (a *State) Theta() {
	var parity [5]uint64
	for i, lane := range a {
		parity[i%5] ^= lane
	}
	for i := range a {
		a[i] ^= parity[(i+4)%5] ^ bits.RotateLeft64(parity[(i+1)%5], 1)
	}
}

// RhoPi rotates each lane and moves it.
func (a *State) RhoPi() {
	for i, lane := range *a {
		a[Pi(i)] = bits.RotateLeft64(lane, Rotations[i])
	}
}

// Chi mixes each lane with the next two in its row: the only step that is not linear.
func (a *State) Chi() {
	b := *a
	for i := range a {
		x, y := i%5, i/5
		a[i] ^= ^b[At(x+1, y)] & b[At(x+2, y)]
	}
}

// Iota makes each round differ from the others.
func (a *State) Iota(round int) { a[0] ^= RoundConstants[round] }
