package quantus

import "math/bits"

const (
	// prime is the Goldilocks prime, 2^64 - 2^32 + 1.
	prime = 1<<64 - wrap
	// wrap is 2^64 modulo the prime. 2^96 is then -1.
	wrap = 1<<32 - 1
)

// An element is a number modulo the prime, and is always below it.
type element uint64

func (a element) minus(b element) element {
	difference, borrow := bits.Sub64(uint64(a), uint64(b), 0)
	return element(difference - wrap&-borrow)
}

func (a element) plus(b element) element { return a.minus(prime - b) }

func (a element) times(b element) element {
	high, low := bits.Mul64(uint64(a), uint64(b))
	// The product is low + 2^64 * (high's low word) + 2^96 * (high's high word).
	return reduced(low).plus(element(high & wrap * wrap)).minus(element(high >> 32))
}

func reduced(n uint64) element { return element(min(n, n-prime)) }

func (a element) seventhPower() element {
	square := a.times(a)
	return square.times(square).times(square.times(a))
}
