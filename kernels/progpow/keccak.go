package progpow

import (
	"math/bits"

	"github.com/lodeminer/lode/internal/algo/keccakf"
)

const keccakRounds = 22

// keccak is Keccak-f[800], whose lanes are words, on a state made of the parts
// and then zeros.
func keccak(parts ...[]uint32) digest {
	var a, b [25]uint32
	filled := 0
	for _, part := range parts {
		filled += copy(a[filled:], part)
	}
	for _, constant := range keccakf.RoundConstants[:keccakRounds] {
		var parity [5]uint32
		for i, lane := range a {
			parity[i%5] ^= lane
		}
		for i, lane := range a {
			lane ^= parity[(i+4)%5] ^ bits.RotateLeft32(parity[(i+1)%5], 1)
			b[keccakf.Pi(i)] = bits.RotateLeft32(lane, keccakf.Rotations[i])
		}
		for i, lane := range b {
			x, y := i%5, i/5
			a[i] = lane ^ ^b[keccakf.At(x+1, y)]&b[keccakf.At(x+2, y)]
		}
		a[0] ^= uint32(constant)
	}
	return digest(a[:])
}
