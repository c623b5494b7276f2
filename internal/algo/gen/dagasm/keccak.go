package main

import (
	"sync"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/lodeminer/lode/internal/algo/keccakf"
)

const (
	lanes = len(keccakf.State{})
	// laneStride separates the lanes of eight states that lie side by side.
	laneStride = 64

	// A row is 8 lanes, and Keccak-512 pads it with one more.
	rowLanes   = 8
	rowPadding = 1<<63 | 1

	permuteSignature = "func(states *[25][8]uint64)"
)

var roundConstants = sync.OnceValue(func() Mem {
	table := GLOBL("roundConstants", RODATA|NOPTR)
	for i, constant := range keccakf.RoundConstants {
		DATA(8*i, U64(constant))
	}
	return table
})

// eachRound loops over the round constants. The body takes several at a time.
func eachRound(atATime int, body func(constants Mem)) {
	table, round := GP64(), GP64()
	LEAQ(roundConstants(), table)
	XORQ(round, round)
	Label("round")
	body(Mem{Base: table}.Idx(round, 8))
	ADDQ(U8(atATime), round)
	CMPQ(round, U8(keccakf.Rounds))
	JB(LabelRef("round"))
}

func pointer(param string) Mem { return Mem{Base: Load(Param(param), GP64())} }

func permuteAVX512() {
	TEXT("permuteAVX512", NOSPLIT, permuteSignature)
	Doc("permuteAVX512 applies Keccak-f to eight states.")
	Pragma("noescape")
	states, state := pointer("states"), newRegisterState()
	for i, lane := range state {
		VMOVDQU64(states.Offset(laneStride*i), lane)
	}
	state.permute()
	for i, lane := range state {
		VMOVDQU64(lane, states.Offset(laneStride*i))
	}
	VZEROUPPER()
	RET()
}

func permuteAVX2() {
	TEXT("permuteAVX2", 0, permuteSignature)
	Doc("permuteAVX2 applies Keccak-f to eight states, four at a time.")
	Pragma("noescape")
	states, halves := pointer("states"), GP64()
	scratch := memoryState{AllocLocal(32 * lanes), 32}
	MOVQ(U32(2), halves)
	Label("half")
	permuteInMemory(avx2Lanes{}, memoryState{states, laneStride}, scratch)
	ADDQ(U8(32), states.Base)
	DECQ(halves)
	JNZ(LabelRef("half"))
	VZEROUPPER()
	RET()
}

// nextRowBMI is scalar, since one state is no quicker in vector registers.
func nextRowBMI() {
	TEXT("nextRowBMI", 0, "func(next, previous, other, upcoming *[16]uint32)")
	Doc("nextRowBMI sets next to Keccak-512 of previous^other, and prefetches upcoming.")
	Pragma("noescape")
	PREFETCHT0(pointer("upcoming"))
	previous, other := pointer("previous"), pointer("other")
	state, scratch := memoryState{AllocLocal(8 * lanes), 8}, memoryState{AllocLocal(8 * lanes), 8}
	word := GP64()
	for i := range rowLanes {
		MOVQ(previous.Offset(8*i), word)
		XORQ(other.Offset(8*i), word)
		MOVQ(word, state.lane(i))
	}
	MOVQ(U64(rowPadding), word)
	MOVQ(word, state.lane(rowLanes))
	for i := rowLanes + 1; i < lanes; i++ {
		MOVQ(U32(0), state.lane(i))
	}
	permuteInMemory(scalarLanes{}, state, scratch)
	next := pointer("next")
	for i := range rowLanes {
		MOVQ(state.lane(i), word)
		MOVQ(word, next.Offset(8*i))
	}
	RET()
}
