package shavite

import "math/bits"

// A quad is an AES state: word j is column j, and its low byte is row 0.
type quad [4]uint32

func (x quad) xor(y quad) quad { return quad{x[0] ^ y[0], x[1] ^ y[1], x[2] ^ y[2], x[3] ^ y[3]} }

// round is one round of AES without a key: SubBytes, ShiftRows and MixColumns.
func (x quad) round() quad {
	return quad{
		column(x[0], x[1], x[2], x[3]),
		column(x[1], x[2], x[3], x[0]),
		column(x[2], x[3], x[0], x[1]),
		column(x[3], x[0], x[1], x[2]),
	}
}

// column returns the column that a round makes of one row from each of four.
func column(a, b, c, d uint32) uint32 {
	return tables[0][byte(a)] ^ tables[1][byte(b>>8)] ^ tables[2][byte(c>>16)] ^ tables[3][d>>24]
}

// tables[row][v] is what the byte v in that row adds to its new column.
var tables = func() (tables [4][256]uint32) {
	for v := range 256 {
		s := substitute(byte(v))
		mixed := uint32(times(s, 2)) | uint32(s)<<8 | uint32(s)<<16 | uint32(times(s, 3))<<24
		for row := range tables {
			tables[row][v] = bits.RotateLeft32(mixed, 8*row)
		}
	}
	return tables
}()

// substitute is the S-box: an affine map of v^254, which is the inverse of v.
func substitute(v byte) byte {
	inverse := byte(1)
	for range 7 {
		v = times(v, v)
		inverse = times(inverse, v)
	}
	s := byte(0x63)
	for n := range 5 {
		s ^= bits.RotateLeft8(inverse, n)
	}
	return s
}

// times multiplies in the field of AES, modulo x^8 + x^4 + x^3 + x + 1.
func times(a, b byte) (product byte) {
	for ; b != 0; b >>= 1 {
		product ^= a * (b & 1)
		a = a<<1 ^ 0x1b*(a>>7)
	}
	return product
}
