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

// chance returns the part of all hashes that make a block, or 0 for a negative target.
func (b blockBits) chance() float64 {
	const sign = 1 << 23
	if b&sign != 0 {
		return 0
	}
	return math.Ldexp(float64(b%sign), 8*(int(b>>24)-3)-256)
}

// matches reports whether a target is the block's own.
func (b blockBits) matches(target work.Target) bool {
	return math.Abs(b.chance()*target.Hashes()-1) < bitsTolerance
}

// admits reports whether a hash makes a block.
func (b blockBits) admits(hash work.Hash) bool {
	return b.chance()*work.Target(hash).Hashes() > 1-bitsTolerance
}

// mayRiskBlock reports whether a share that would be held back must go at once, since
// pools take a block whatever their difficulty. A test pool's bits may make every share a
// block, so a second such share waits for the pool to accept a share that was at risk.
func (s *session) mayRiskBlock(share work.Share) bool {
	return !s.riskedBlock && s.isLive(share.Template.Job) && s.bits.admits(share.Hash)
}

// optionalBits reads a field that mining can do without, so a fault in it is no error.
func (f *fields) optionalBits() blockBits {
	rest := fields{rest: f.rest}
	if bits := rest.word("bits"); rest.err == nil {
		return blockBits(bits)
	}
	return 0
}
