package vector

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type (
	twoOperands   = func(src, dst operand.Op)
	threeOperands = func(b, a, dst operand.Op)
)

// unmasked adapts an avo function that could also take an AVX-512 mask.
func unmasked(f func(...operand.Op)) threeOperands {
	return func(b, a, dst operand.Op) { f(b, a, dst) }
}

// binary picks the program's form of an instruction with two arguments.
func (p *Program) binary(name string, sse twoOperands, avx2, avx512 threeOperands) instruction {
	return instruction{name: name, inPlace: p.ISA == SSE, emit: func(dst reg.Register, args []operand.Op) {
		switch p.ISA {
		case SSE:
			sse(args[1], dst)
		case AVX2:
			avx2(args[1], args[0], dst)
		case AVX512:
			avx512(args[1], args[0], dst)
		}
	}}
}

func (op instruction) commutative() instruction {
	op.commutes = true
	return op
}

// immediate applies an instruction with one argument and a constant.
func (p *Program) immediate(name string, f threeOperands, x *Value, n int) *Value {
	return p.apply(instruction{name: fmt.Sprint(name, n), emit: func(dst reg.Register, args []operand.Op) {
		f(operand.U8(n), args[0], dst)
	}}, x)
}

// ternary is AVX-512's instruction for any function of three bits.
func ternary(f func(a, b, c uint8) uint8) instruction {
	table := f(0b11110000, 0b11001100, 0b10101010)
	return instruction{name: fmt.Sprint("ternary", table), inPlace: true, emit: func(dst reg.Register, args []operand.Op) {
		build.VPTERNLOGQ(operand.U8(table), args[2], args[1], dst)
	}}
}

// Xor returns a ^ b.
func (p *Program) Xor(a, b *Value) *Value {
	if p.ISA == BMI {
		return p.apply(instruction{name: "xor", inPlace: true, commutes: true, emit: func(dst reg.Register, args []operand.Op) {
			build.XORQ(args[1], dst)
		}}, a, b)
	}
	return p.apply(p.binary("xor", build.PXOR, build.VPXOR, unmasked(build.VPXORQ)).commutative(), a, b)
}

// xor3 returns a ^ b ^ c.
func (p *Program) xor3(a, b, c *Value) *Value {
	if p.ISA != AVX512 {
		return p.Xor(p.Xor(a, b), c)
	}
	return p.apply(ternary(func(a, b, c uint8) uint8 { return a ^ b ^ c }).commutative(), a, b, c)
}

// XorAndNot returns a ^ (^b & c).
func (p *Program) XorAndNot(a, b, c *Value) *Value {
	if p.ISA != AVX512 {
		return p.Xor(a, p.andNot(b, c))
	}
	return p.apply(ternary(func(a, b, c uint8) uint8 { return a ^ (^b & c) }), a, b, c)
}

// andNot returns ^a & b.
func (p *Program) andNot(a, b *Value) *Value {
	if p.ISA == BMI {
		return p.apply(instruction{name: "and not", emit: func(dst reg.Register, args []operand.Op) {
			build.ANDNQ(args[1], args[0], dst)
		}}, a, b)
	}
	return p.apply(p.binary("and not", build.PANDN, build.VPANDN, unmasked(build.VPANDNQ)), a, b)
}

// And returns a & b.
func (p *Program) And(a, b *Value) *Value {
	return p.apply(p.binary("and", build.PAND, build.VPAND, unmasked(build.VPANDQ)).commutative(), a, b)
}

func (p *Program) add32(a, b *Value) *Value {
	return p.apply(p.binary("add32", build.PADDD, unmasked(build.VPADDD), unmasked(build.VPADDD)).commutative(), a, b)
}

func (p *Program) min32(a, b *Value) *Value {
	return p.apply(p.binary("min32", build.PMINUD, unmasked(build.VPMINUD), unmasked(build.VPMINUD)).commutative(), a, b)
}

// Rotate64 rotates each 64 bits to the left. SSE does not have it.
func (p *Program) Rotate64(x *Value, n int) *Value {
	switch {
	case n == 0:
		return x
	case p.ISA == BMI:
		return p.immediate("rotate", build.RORXQ, x, 64-n)
	case p.ISA == AVX512:
		return p.immediate("rotate", unmasked(build.VPROLQ), x, n)
	case n%8 == 0:
		return p.rotateBytes64(x, n/8)
	}
	return p.Xor(p.shift("left", build.VPSLLQ, x, n), p.shift("right", build.VPSRLQ, x, 64-n))
}

// rotateBytes64 takes one shuffle, in place of two shifts and a xor.
func (p *Program) rotateBytes64(x *Value, n int) *Value {
	sources := p.function.constant(func(word int) (four uint32) {
		for i := range 4 {
			to := (4*word + i) % 16
			from := to&8 | (to-n)&7
			four |= uint32(from) << (8 * i)
		}
		return four
	})
	return p.apply(p.binary("bytes", build.PSHUFB, unmasked(build.VPSHUFB), unmasked(build.VPSHUFB)), x, sources)
}

// shift is immediate for AVX2's shifts, which cannot read memory.
func (p *Program) shift(name string, f func(...operand.Op), x *Value, n int) *Value {
	return p.apply(instruction{name: fmt.Sprint(name, n), noMemory: true, emit: func(dst reg.Register, args []operand.Op) {
		f(operand.U8(n), args[0], dst)
	}}, x)
}

// Zero returns a vector of zeros.
func (p *Program) Zero() *Value {
	if p.ISA == BMI {
		return p.function.constant(func(int) uint32 { return 0 })
	}
	return p.function.Constant32(0)
}

// AES returns a round of encryption of each 128 bits of x, xored with key.
func (p *Program) AES(x, key *Value) *Value {
	if key.Varies() && !x.Varies() {
		return p.Xor(key, p.AES(x, p.Zero()))
	}
	return p.apply(p.binary("aes", build.AESENC, build.VAESENC, build.VAESENC), x, key)
}

// RotateWords makes the words (0, 1, 2, 3) of each 128 bits into (1, 2, 3, 0).
func (p *Program) RotateWords(x *Value) *Value {
	const order = 0b00_11_10_01
	if p.ISA == SSE {
		return p.immediate("words", build.PSHUFD, x, order)
	}
	return p.immediate("words", unmasked(build.VPSHUFD), x, order)
}

// AlignWords returns words 1, 2 and 3 of low and word 0 of high, in each 128 bits.
func (p *Program) AlignWords(low, high *Value) *Value {
	sse := func(low, high operand.Op) { build.PALIGNR(operand.U8(4), low, high) }
	avx := func(low, high, dst operand.Op) { build.VPALIGNR(operand.U8(4), low, high, dst) }
	return p.apply(p.binary("slide", sse, avx, avx), high, low)
}
