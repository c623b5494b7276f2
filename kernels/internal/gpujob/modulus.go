package gpujob

import "math"

// A Modulus is the struct of that name in modulus.h. It comes with its reciprocal, since
// a card divides slowly.
type Modulus struct{ value, reciprocal uint32 }

// NewModulus returns the modulus with a value, which is not 0.
func NewModulus(value uint32) Modulus { return Modulus{value, math.MaxUint32 / value} }
