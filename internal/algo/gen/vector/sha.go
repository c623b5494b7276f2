package vector

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// This file has the SHA extensions, which exist only for SSE.

// SHA256Rounds does two rounds with the low (0) or the high (1) half of four
// sums of W and K. It returns the new abef; the old one is the new cdgh.
func (p *Program) SHA256Rounds(abef, cdgh, sums *Value, half int) *Value {
	p.function.reserved = 1 // the instruction finds its sums in register 0
	return p.apply(instruction{name: fmt.Sprint("rounds", half), inPlace: true, emit: func(dst reg.Register, args []operand.Op) {
		if half == 0 {
			build.MOVAPS(args[2], reg.X0)
		} else {
			build.PSHUFD(operand.U8(0b11_10), args[2], reg.X0)
		}
		build.SHA256RNDS2(reg.X0, args[1], dst)
	}}, cdgh, abef, sums)
}

// SHA256Message1 adds to each word of low σ0 of the word after it, the last of
// which is in high.
func (p *Program) SHA256Message1(low, high *Value) *Value {
	return p.apply(p.binary("message1", build.SHA256MSG1, nil, nil), low, high)
}

// SHA256Message2 finishes four words of the schedule by adding their σ1 terms,
// given the four words before them.
func (p *Program) SHA256Message2(partial, before *Value) *Value {
	return p.apply(p.binary("message2", build.SHA256MSG2, nil, nil), partial, before)
}

// Pick returns words i and j of low, and then the same words of high.
func (p *Program) Pick(low, high *Value, i, j int) *Value {
	pick := func(high, low operand.Op) { build.SHUFPS(operand.U8((i|j<<2)*0x11), high, low) }
	return p.apply(p.binary(fmt.Sprint("pick", i, j), pick, nil, nil), low, high)
}
