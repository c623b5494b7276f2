package stratum

import (
	"math"

	"github.com/lodeminer/lode/work"
)

// bitsTolerance allows for the compact form, which may keep only 16 bits of a
// target, and for a difficulty that a pool has rounded.
const bitsTolerance = 0.001

// blockBits is a block's target in the compact form. Zero stands for an unknown target.
type blockBits uint32

// matches reports whether a target is the block's own. Nonsense matches no target.
func (b blockBits) matches(target work.Target) bool {
	const sign = 1 << 23
	chance := math.Ldexp(float64(b%sign), 8*(int(b>>24)-3)-256)
	return b&sign == 0 && math.Abs(chance*target.Hashes()-1) < bitsTolerance
}

// optionalBits reads a field that mining can do without, so a fault in it is no error.
func (f *fields) optionalBits() blockBits {
	rest := fields{rest: f.rest}
	if bits := rest.word("bits"); rest.err == nil {
		return blockBits(bits)
	}
	return 0
}
