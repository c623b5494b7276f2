package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/lodeminer/lode/internal/algo/keccakf"
)

// A memoryState is a Keccak state for a machine with too few registers to hold it.
type memoryState struct {
	base   Mem
	stride int
}

func (s memoryState) lane(i int) Mem { return s.base.Offset(s.stride * i) }

// laneOps is the arithmetic of a round. Each result is a new register, apart
// from xor's, which replaces its first operand.
type laneOps interface {
	load(Mem) Register
	broadcast(Mem) Op
	store(Register, Mem)
	xor(into Register, with Op)
	rotate(r Register, left int) Register
	andNot(inverted, r Register) Register
}

func permuteInMemory(ops laneOps, state, scratch memoryState) {
	eachRound(2, func(constants Mem) {
		roundInMemory(ops, state, scratch, constants)
		roundInMemory(ops, scratch, state, constants.Offset(8))
	})
}

func roundInMemory(ops laneOps, from, to memoryState, constant Mem) {
	Comment("theta's parities")
	var parity, effect [5]Register
	for x := range parity {
		parity[x] = ops.load(from.lane(x))
		for y := 1; y < 5; y++ {
			ops.xor(parity[x], from.lane(keccakf.At(x, y)))
		}
	}
	for x := range effect {
		effect[x] = ops.rotate(parity[(x+1)%5], 1)
		ops.xor(effect[x], parity[(x+4)%5])
	}

	for y := range 5 {
		Commentf("theta, rho, pi and chi for row %d", y)
		var row [5]Register
		for x := range row {
			source := keccakf.PiSource(keccakf.At(x, y))
			row[x] = ops.load(from.lane(source))
			ops.xor(row[x], effect[source%5])
			if source != 0 {
				row[x] = ops.rotate(row[x], keccakf.Rotations[source])
			}
		}
		for x := range row {
			lane := ops.andNot(row[(x+1)%5], row[(x+2)%5])
			ops.xor(lane, row[x])
			if x == 0 && y == 0 {
				ops.xor(lane, ops.broadcast(constant))
			}
			ops.store(lane, to.lane(keccakf.At(x, y)))
		}
	}
}

// scalarLanes works on one state, with BMI's instructions.
type scalarLanes struct{}

func (scalarLanes) broadcast(m Mem) Op         { return m }
func (scalarLanes) store(r Register, m Mem)    { MOVQ(r, m) }
func (scalarLanes) xor(into Register, with Op) { XORQ(with, into) }

func (scalarLanes) load(m Mem) Register {
	out := GP64()
	MOVQ(m, out)
	return out
}

func (scalarLanes) rotate(r Register, left int) Register {
	out := GP64()
	RORXQ(U8(64-left), r, out)
	return out
}

func (scalarLanes) andNot(inverted, r Register) Register {
	out := GP64()
	ANDNQ(r, inverted, out)
	return out
}

// avx2Lanes works on four states at once.
type avx2Lanes struct{}

func (avx2Lanes) store(r Register, m Mem)    { VMOVDQU(r, m) }
func (avx2Lanes) xor(into Register, with Op) { VPXOR(with, into, into) }

func (avx2Lanes) load(m Mem) Register {
	out := YMM()
	VMOVDQU(m, out)
	return out
}

func (avx2Lanes) broadcast(m Mem) Op {
	out := YMM()
	VPBROADCASTQ(m, out)
	return out
}

func (avx2Lanes) rotate(r Register, left int) Register {
	out, wrapped := YMM(), YMM()
	VPSLLQ(U8(left), r, out)
	VPSRLQ(U8(64-left), r, wrapped)
	VPOR(wrapped, out, out)
	return out
}

func (avx2Lanes) andNot(inverted, r Register) Register {
	out := YMM()
	VPANDN(r, inverted, out)
	return out
}
