package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/lodeminer/lode/internal/algo/keccakf"
)

// Truth tables for VPTERNLOGQ, of its destination a and its sources b and c.
const (
	xor3 = U8(0x96) // a ^ b ^ c
	chi  = U8(0xd2) // a ^ ^b & c
)

// A registerState is a Keccak state that stays in AVX-512's registers.
type registerState [lanes]VecVirtual

func newRegisterState() (s registerState) {
	for i := range s {
		s[i] = ZMM()
	}
	return s
}

func (s registerState) permute() {
	eachRound(1, func(constant Mem) {
		s.theta()
		s.rhoPi()
		s.chi()
		VPXORQ_BCST(constant, s[0], s[0])
	})
}

func (s registerState) at(x, y int) VecVirtual { return s[keccakf.At(x, y)] }

func clone(v VecVirtual) VecVirtual {
	c := ZMM()
	VMOVDQA64(v, c)
	return c
}

func (s registerState) theta() {
	Comment("theta")
	var parity [5]VecVirtual
	for x := range parity {
		parity[x] = clone(s.at(x, 0))
		VPTERNLOGQ(xor3, s.at(x, 2), s.at(x, 1), parity[x])
		VPTERNLOGQ(xor3, s.at(x, 4), s.at(x, 3), parity[x])
	}
	for x := range parity {
		turned := ZMM()
		VPROLQ(U8(1), parity[(x+1)%5], turned)
		for y := range 5 {
			VPTERNLOGQ(xor3, turned, parity[(x+4)%5], s.at(x, y))
		}
	}
}

// rhoPi follows pi's one cycle backwards, so that each rotation lands in a
// register that has just been read.
func (s registerState) rhoPi() {
	Comment("rho and pi")
	first := clone(s[1])
	to := 1
	for from := keccakf.PiSource(to); from != 1; to, from = from, keccakf.PiSource(from) {
		VPROLQ(U8(keccakf.Rotations[from]), s[from], s[to])
	}
	VPROLQ(U8(keccakf.Rotations[1]), first, s[to])
}

func (s registerState) chi() {
	Comment("chi")
	for y := range 5 {
		row := []VecVirtual{s.at(0, y), s.at(1, y), s.at(2, y), s.at(3, y), s.at(4, y), clone(s.at(0, y)), clone(s.at(1, y))}
		for x := range 5 {
			VPTERNLOGQ(chi, row[x+2], row[x+1], row[x])
		}
	}
}
