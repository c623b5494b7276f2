package vector

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// This file has the arithmetic of hashes that work on 32-bit words.

// Constant32 returns a vector of copies of n.
func (f *Function) Constant32(n uint32) *Value {
	return f.hoist(&Value{instruction: instruction{name: fmt.Sprint("word", n), emit: func(dst reg.Register, _ []operand.Op) {
		table := f.newTable()
		build.DATA(0, operand.U32(n))
		f.broadcast(4, table, dst)
	}}})
}

// Words32 returns a vector of as many of words as fit.
func (f *Function) Words32(words []uint32) *Value {
	return f.constant(func(i int) uint32 { return words[i] })
}

// invariantsFirst drops the terms that are zero, unless all are, and puts first those that
// no nonce affects, so that the set-up combines them.
func (p *Program) invariantsFirst(terms []*Value) []*Value {
	zero := p.Zero()
	var fixed, varying []*Value
	for _, term := range terms {
		if term.Varies() {
			varying = append(varying, term)
		} else if term != zero {
			fixed = append(fixed, term)
		}
	}
	if fixed == nil && varying == nil {
		return []*Value{zero}
	}
	return append(fixed, varying...)
}

// Sum32 adds vectors word by word, in order: pass last the term that is ready last.
func (p *Program) Sum32(terms ...*Value) *Value {
	terms = p.invariantsFirst(terms)
	sum := terms[0]
	for _, term := range terms[1:] {
		sum = p.add32(sum, term)
	}
	return sum
}

// Parity returns the xor of some vectors.
func (p *Program) Parity(terms ...*Value) *Value {
	terms = p.invariantsFirst(terms)
	parity := terms[0]
	for pair := range slices.Chunk(terms[1:], 2) {
		if len(pair) == 1 {
			return p.Xor(parity, pair[0])
		}
		parity = p.xor3(parity, pair[0], pair[1])
	}
	return parity
}

// Choose returns the bits of b where a has ones, and of c elsewhere.
func (p *Program) Choose(a, b, c *Value) *Value {
	if p.ISA != AVX512 {
		return p.Xor(p.And(p.Xor(b, c), a), c)
	}
	return p.apply(ternary(func(a, b, c uint8) uint8 { return a&b | ^a&c }), a, b, c)
}

// ChooseOver is Choose, but overwrites c instead of a. That saves a copy when a is
// still needed and c is not.
func (p *Program) ChooseOver(a, b, c *Value) *Value {
	if p.ISA != AVX512 {
		return p.Choose(a, b, c)
	}
	return p.apply(ternary(func(c, a, b uint8) uint8 { return a&b | ^a&c }), c, a, b)
}

// Majority returns the bits that at least two of a, b and c have.
func (p *Program) Majority(a, b, c *Value) *Value {
	if p.ISA != AVX512 {
		// In SHA-256, one round's a ^ b is the next one's b ^ c.
		return p.Xor(p.And(p.reuse(p.Xor(b, c)), p.Xor(a, b)), b)
	}
	return p.apply(ternary(func(a, b, c uint8) uint8 { return a&b | a&c | b&c }).commutative(), a, b, c)
}

// reuse returns the program's first value that equals v: a common subexpression.
func (p *Program) reuse(v *Value) *Value {
	for _, earlier := range p.values {
		if earlier.name == v.name && slices.Equal(earlier.args, v.args) {
			return earlier
		}
	}
	return v
}

// Rotate32 rotates each word to the left, or for a negative n to the right. It
// needs AVX2 or later, like ShiftRight32.
func (p *Program) Rotate32(x *Value, n int) *Value {
	n &= 31
	if p.ISA == AVX512 {
		return p.shift32("rotate words", build.VPROLD, x, n)
	}
	return p.Parity(p.shift32("words left", build.VPSLLD, x, n), p.ShiftRight32(x, 32-n))
}

// ShiftRight32 shifts each word to the right.
func (p *Program) ShiftRight32(x *Value, n int) *Value {
	return p.shift32("words right", build.VPSRLD, x, n)
}

func (p *Program) shift32(name string, f func(...operand.Op), x *Value, n int) *Value {
	if x == p.Zero() {
		return x
	}
	return p.shift(name, f, x, n)
}

// SwapBytes32 reverses the bytes of each word.
func (p *Program) SwapBytes32(x *Value) *Value {
	order := p.function.constant(func(word int) uint32 { return 0x00010203 + 0x04040404*uint32(word%4) })
	return p.apply(p.binary("shuffle", build.PSHUFB, unmasked(build.VPSHUFB), unmasked(build.VPSHUFB)), x, order)
}
