package keccak

import (
	"math/bits"

	"github.com/lodeminer/lode/internal/algo/keccakf"
)

// searchGo is a [simd.Search] of one nonce at a time.
func searchGo(absorbed *lanes, limit uint32, first, end uint64) (next, hits uint64) {
	var a, b lanes
	for next = first; next < end && hits == 0; next++ {
		a = *absorbed
		a[nonceLane] |= next << 32
		for r := 0; r < keccakf.Rounds; r += 2 {
			round(&b, &a, keccakf.RoundConstants[r])
			round(&a, &b, keccakf.RoundConstants[r+1])
		}
		if uint32(a[topLane]>>32) <= limit {
			hits = 1
		}
	}
	return next, hits
}

// round is a round of [keccakf.State.Permute] with its loops written out, which
// the compiler does not do by itself.
func round(out, a *lanes, constant uint64) {
	c0 := a[0] ^ a[5] ^ a[10] ^ a[15] ^ a[20]
	c1 := a[1] ^ a[6] ^ a[11] ^ a[16] ^ a[21]
	c2 := a[2] ^ a[7] ^ a[12] ^ a[17] ^ a[22]
	c3 := a[3] ^ a[8] ^ a[13] ^ a[18] ^ a[23]
	c4 := a[4] ^ a[9] ^ a[14] ^ a[19] ^ a[24]
	d0, d1, d2, d3, d4 := c4^rol(c1, 1), c0^rol(c2, 1), c1^rol(c3, 1), c2^rol(c4, 1), c3^rol(c0, 1)

	chi(out[0:], a[0]^d0, rol(a[6]^d1, 44), rol(a[12]^d2, 43), rol(a[18]^d3, 21), rol(a[24]^d4, 14))
	chi(out[5:], rol(a[3]^d3, 28), rol(a[9]^d4, 20), rol(a[10]^d0, 3), rol(a[16]^d1, 45), rol(a[22]^d2, 61))
	chi(out[10:], rol(a[1]^d1, 1), rol(a[7]^d2, 6), rol(a[13]^d3, 25), rol(a[19]^d4, 8), rol(a[20]^d0, 18))
	chi(out[15:], rol(a[4]^d4, 27), rol(a[5]^d0, 36), rol(a[11]^d1, 10), rol(a[17]^d2, 15), rol(a[23]^d3, 56))
	chi(out[20:], rol(a[2]^d2, 62), rol(a[8]^d3, 55), rol(a[14]^d4, 39), rol(a[15]^d0, 41), rol(a[21]^d1, 2))
	out[0] ^= constant
}

func chi(row []uint64, b0, b1, b2, b3, b4 uint64) {
	row[0] = b0 ^ (b2 &^ b1)
	row[1] = b1 ^ (b3 &^ b2)
	row[2] = b2 ^ (b4 &^ b3)
	row[3] = b3 ^ (b0 &^ b4)
	row[4] = b4 ^ (b1 &^ b0)
}

func rol(x uint64, n int) uint64 { return bits.RotateLeft64(x, n) }
