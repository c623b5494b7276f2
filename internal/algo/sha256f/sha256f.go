// Package sha256f is the compression function of SHA-256, which the standard
// library keeps to itself. It is written to be read, not to be fast.
package sha256f

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// Rounds is how many a compression has.
const Rounds = 64

// The constants come from the roots of the first primes.
var (
	Initial        = [8]uint32(fractions(8, math.Sqrt))
	RoundConstants = [Rounds]uint32(fractions(Rounds, math.Cbrt))
)

// fractions returns the first 32 bits after the point of each prime's root.
func fractions(count int, root func(float64) float64) (words []uint32) {
	var primes []int
	for n := 2; len(primes) < count; n++ {
		if !slices.ContainsFunc(primes, func(prime int) bool { return n%prime == 0 }) {
			_, fraction := math.Modf(root(float64(n)))
			primes, words = append(primes, n), append(words, uint32(math.Ldexp(fraction, 32)))
		}
	}
	return words
}

// Compress returns the state after one more block.
func Compress(state [8]uint32, block [64]byte) [8]uint32 {
	var w [Rounds]uint32
	a, b, c, d, e, f, g, h := state[0], state[1], state[2], state[3], state[4], state[5], state[6], state[7]
	for t := range w {
		if t < 16 {
			w[t] = binary.BigEndian.Uint32(block[4*t:])
		} else {
			w[t] = w[t-16] + w[t-7] + (turns(w[t-15], 7, 18) ^ w[t-15]>>3) + (turns(w[t-2], 17, 19) ^ w[t-2]>>10)
		}
		t1 := h + turns(e, 6, 11, 25) + (e&f | ^e&g) + RoundConstants[t] + w[t]
		t2 := turns(a, 2, 13, 22) + (a&b | a&c | b&c)
		a, b, c, d, e, f, g, h = t1+t2, a, b, c, d+t1, e, f, g
	}
	for i, x := range [...]uint32{a, b, c, d, e, f, g, h} {
		state[i] += x
	}
	return state
}

// turns returns the xor of x turned to the right by each amount.
func turns(x uint32, amounts ...int) (sum uint32) {
	for _, n := range amounts {
		sum ^= bits.RotateLeft32(x, -n)
	}
	return sum
}
