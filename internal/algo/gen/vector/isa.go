package vector

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An ISA is a family of vector instructions.
type ISA struct {
	bytes     int // in a register
	registers int
	spec      reg.Spec
}

// The families. SSE stands for version 4.1, and AVX512 for its F and BW parts.
// BMI is the general registers, as vectors of one 64-bit lane; it has only the
// operations that Keccak needs.
var (
	BMI    = ISA{bytes: 8, registers: len(generalRegisters)}
	SSE    = ISA{bytes: 16, registers: 16, spec: reg.S128}
	AVX2   = ISA{bytes: 32, registers: 16, spec: reg.S256}
	AVX512 = ISA{bytes: 64, registers: 32, spec: reg.S512}
)

// generalRegisters leaves three for the frame, a loop counter and a pointer.
var generalRegisters = [...]reg.Register{
	reg.RAX, reg.RBX, reg.RCX, reg.RDX, reg.RSI, reg.RDI, reg.R8, reg.R9, reg.R10, reg.R11, reg.R12, reg.R13,
}

func (isa ISA) register(index int) reg.Register {
	if isa == BMI {
		return generalRegisters[index]
	}
	return reg.Vector.Lookup(reg.Index(index), isa.spec)
}

// move copies a vector. Memory must be aligned to the vector's size.
func (isa ISA) move(from, to operand.Op) {
	switch isa {
	case BMI:
		build.MOVQ(from, to)
	case SSE:
		build.MOVAPS(from, to)
	case AVX2:
		build.VMOVDQA(from, to)
	case AVX512:
		build.VMOVDQA64(from, to)
	}
}

func (isa ISA) moveUnaligned(from, to operand.Op) {
	switch isa {
	case BMI:
		build.MOVQ(from, to)
	case SSE:
		build.MOVUPS(from, to)
	default:
		build.VMOVUPS(from, to)
	}
}

// broadcast fills a register with copies of 4, 8 or 16 bytes of memory.
func (isa ISA) broadcast(size int, from operand.Mem, to reg.Register) {
	switch {
	case isa == BMI && size == 8:
		build.MOVQ(from, to)
	case isa == SSE && size == 4:
		build.MOVSS(from, to)
		build.PSHUFD(operand.U8(0), to, to)
	case isa == SSE && size == 8:
		build.MOVDDUP(from, to)
	case isa == SSE:
		build.MOVUPS(from, to)
	case size == 4:
		build.VPBROADCASTD(from, to)
	case size == 8:
		build.VPBROADCASTQ(from, to)
	case isa == AVX2:
		build.VBROADCASTI128(from, to)
	default:
		build.VBROADCASTI32X4(from, to)
	}
}

// atMost sets a bit of mask for each 32-bit word of x that is at or under limit's.
func (isa ISA) atMost(x, limit operand.Mem, mask reg.Register) {
	r := isa.register(0)
	isa.move(x, r)
	switch isa {
	case SSE:
		build.PMINUD(limit, r)
		build.PCMPEQL(x, r)
		build.MOVMSKPS(r, mask)
	case AVX2:
		build.VPMINUD(limit, r, r)
		build.VPCMPEQD(x, r, r)
		build.VMOVMSKPS(r, mask)
	case AVX512:
		const lessOrEqual = 2
		build.VPCMPUD(operand.U8(lessOrEqual), limit, r, reg.K1)
		build.KMOVW(reg.K1, mask)
	}
}
