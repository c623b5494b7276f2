package octopus

import (
	"encoding/binary"
	"math/bits"
)

const (
	// The polynomial's arithmetic is modulo prime, where every number but 0 is a
	// power of generator.
	prime     = 1032193
	generator = 11

	sharers = 32                 // the nonces that share a polynomial
	terms   = sharers * accesses // how many coefficients a polynomial has, and how many points a header
)

type (
	// A key is a header, read as four numbers.
	key [4]uint64
	// A polynomial is its coefficients, by rising degree.
	polynomial [terms]uint32
	// The values of a nonce are those of its polynomial at its points.
	values [accesses]uint32
)

func keyOf(header []byte) (k key) {
	for i := range k {
		k[i] = binary.LittleEndian.Uint64(header[8*i:])
	}
	return k
}

// valuesOf evaluates a nonce's polynomial by Horner's rule. It takes all the points
// through each step together, so that no multiplication waits for the one before.
func valuesOf(k key, nonce uint64) (y values) {
	var d polynomial
	d.generate(k, nonce)
	x := k.curve().points(nonce)
	for degree := terms - 1; degree >= 0; degree-- {
		for i := range y {
			y[i] = uint32((uint64(y[i])*uint64(x[i]) + uint64(d[degree])) % prime)
		}
	}
	return y
}

// A curve gives a header's points: point k is a*u*u + b*u + c, where u is w to the power k.
type curve struct{ a, b, c, w uint32 }

func (k key) curve() curve {
	a, b, w := primitiveRoot(k[0]), primitiveRoot(k[1]), primitiveRoot(k[3])
	for h := k[2]; ; h++ {
		if c := primitiveRoot(h); multiply(b, b) != multiply(4*a, c) {
			return curve{a, b, c, w}
		}
	}
}

// points returns every 32nd point, starting from the nonce's place among its sharers.
func (c curve) points(nonce uint64) (x [accesses]uint32) {
	u, step := power(c.w, nonce%sharers), power(c.w, sharers)
	for i := range x {
		x[i] = (multiply(multiply(c.a, u)+c.b, u) + c.c) % prime
		u = multiply(u, step)
	}
	return x
}

// primitiveRoot raises the generator to a power that has no factor in common with prime - 1.
func primitiveRoot(h uint64) uint32 {
	exponent := h%(prime-2) + 1
	for _, factor := range [...]uint64{2, 3, 7} {
		for exponent%factor == 0 {
			exponent /= factor
		}
	}
	return power(generator, exponent)
}

func multiply(a, b uint32) uint32 { return uint32(uint64(a) * uint64(b) % prime) }

func power(base uint32, exponent uint64) uint32 {
	result := uint32(1)
	for ; exponent > 0; exponent /= 2 {
		if exponent%2 == 1 {
			result = multiply(result, base)
		}
		base = multiply(base, base)
	}
	return result
}

// generate makes a nonce's polynomial. Each sharer gives every 32nd coefficient.
func (d *polynomial) generate(k key, nonce uint64) {
	for sharer := range uint64(sharers) {
		n := nonce - nonce%sharers + sharer
		v := sipState{k[0], k[1], k[2], k[3] ^ n}.rounds(2)
		v.v0 ^= n
		v.v2 ^= 0xff
		v = v.rounds(4)
		for degree := sharer; degree < terms; degree += sharers {
			v = v.rounds(1)
			d[degree] = uint32(v.v0^v.v1^v.v2^v.v3) % prime
		}
	}
}

// A sipState is SipHash's state. Octopus starts it without SipHash's usual constants.
type sipState struct{ v0, v1, v2, v3 uint64 }

func (s sipState) rounds(count int) sipState {
	v0, v1, v2, v3 := s.v0, s.v1, s.v2, s.v3
	for range count {
		v0, v2 = v0+v1, v2+v3
		v0, v1, v3 = bits.RotateLeft64(v0, 32), bits.RotateLeft64(v1, 13)^v0, bits.RotateLeft64(v3, 16)^v2
		v2, v0 = v2+v1, v0+v3
		v2, v1, v3 = bits.RotateLeft64(v2, 32), bits.RotateLeft64(v1, 17)^v2, bits.RotateLeft64(v3, 21)^v0
	}
	return sipState{v0, v1, v2, v3}
}
