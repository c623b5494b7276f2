package main

import (
	"fmt"
	"math/bits"
	"sync"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	fnvPrime  = 0x01000193
	cacheLine = 64
	maxMixes  = 128
)

// An isa is a width of vector, and the names its instructions go by.
type isa struct {
	name      string
	bytes     int
	register  func() VecVirtual
	move, xor func(...Op)
}

var (
	avx512 = isa{"AVX512", 64, ZMM, VMOVDQU32, VPXORD}
	avx2   = isa{
		"AVX2", 32, YMM,
		func(ops ...Op) { VMOVDQU(ops[0], ops[1]) },
		func(ops ...Op) { VPXOR(ops[0], ops[1], ops[2]) },
	}
)

// A walk is the chain of dependent reads in both a dataset item and a hash:
//
//	for step := range steps {
//		row := table[fnv(key^step, mix[step%words])%rows]
//		for i := range words {
//			mix[i] = fnv(mix[i], row[i])
//		}
//	}
//
// One mix at a time would mostly wait for memory. So many are processed in turn,
// and each prefetches its next row before the loop moves on to the others.
type walk struct {
	name string
	isa
	words int

	mixes, keys, count, steps, table, rows, reciprocal Register

	prime   VecVirtual
	pending Mem       // each mix's next row
	step    GPVirtual // the step whose row is being chosen
}

func (w walk) emit() {
	name := w.name + w.isa.name
	TEXT(name, 0, "func(mixes, keys *uint32, count, steps int, table *uint32, rows, reciprocal uint64)")
	Doc(fmt.Sprintf("%s takes 1 to %d mixes of %d words through steps rows of table, at least 2.", name, maxMixes, w.words))
	Pragma("noescape")
	w.mixes, w.keys, w.count = Load(Param("mixes"), GP64()), Load(Param("keys"), GP64()), Load(Param("count"), GP64())
	w.table, w.rows, w.reciprocal = Load(Param("table"), GP64()), Load(Param("rows"), GP64()), Load(Param("reciprocal"), GP64())
	w.steps = Load(Param("steps"), GP64())
	w.prime, w.pending, w.step = w.register(), AllocLocal(8*maxMixes), GP64()
	VPBROADCASTD(primeData(), w.prime)

	XORQ(w.step, w.step)
	w.eachMix("first", func(at cursor) { w.chooseRow(at, at.word(at.mix)) })
	INCQ(w.step)
	Label("step")
	w.eachMix("middle", func(at cursor) {
		row := at.loadRow()
		word := absorbWord(at, row)
		w.absorbRow(at, row)
		w.chooseRow(at, word)
	})
	INCQ(w.step)
	CMPQ(w.step, w.steps)
	JB(LabelRef("step"))
	w.eachMix("last", func(at cursor) { w.absorbRow(at, at.loadRow()) })
	VZEROUPPER()
	RET()
}

var primeData = sync.OnceValue(func() Mem { return ConstData("fnvPrime", U32(fnvPrime)) })

// A cursor is the addresses of one mix's state.
type cursor struct {
	mix, key, pending Mem
	wordIndex         Register // step % words
}

// word returns the word of a mix or a row that chooses this step's row.
func (at cursor) word(of Mem) Mem { return of.Idx(at.wordIndex, 4) }

func (at cursor) loadRow() Mem {
	row := GP64()
	MOVQ(at.pending, row)
	return Mem{Base: row}
}

func (w walk) eachMix(label string, body func(cursor)) {
	mix, word, i := GP64(), GP64(), GP64()
	MOVQ(w.mixes, mix)
	MOVQ(w.step, word)
	ANDQ(U8(w.words-1), word)
	XORQ(i, i)
	Label(label)
	body(cursor{mix: Mem{Base: mix}, key: Mem{Base: w.keys}.Idx(i, 4), pending: w.pending.Idx(i, 8), wordIndex: word})
	ADDQ(U32(4*w.words), mix)
	INCQ(i)
	CMPQ(i, w.count)
	JB(LabelRef(label))
}

// absorbWord computes the one word of the next mix that chooses a row. To read it
// back from absorbRow's store would stall Intel's Ice Lake, which does not forward
// every part of a 64-byte store to a narrower load.
func absorbWord(at cursor, row Mem) Register {
	Comment("word = fnv(mix[step%words], row[step%words])")
	word := GP32()
	IMUL3L(U32(fnvPrime), at.word(at.mix), word)
	XORL(at.word(row), word)
	return word
}

func (w walk) absorbRow(at cursor, row Mem) {
	Comment("mix = fnv(mix, row)")
	for offset := 0; offset < 4*w.words; offset += w.bytes {
		v := w.register()
		VPMULLD(at.mix.Offset(offset), w.prime, v)
		w.xor(row.Offset(offset), v, v)
		w.move(v, at.mix.Offset(offset))
	}
}

func (w walk) chooseRow(at cursor, word Op) {
	Comment("row = table[fnv(key^step, word) % rows]")
	MOVL(at.key, EDX)
	XORL(w.step.As32(), EDX)
	IMUL3L(U32(fnvPrime), EDX, EDX)
	XORL(word, EDX)

	// Lemire's remainder: the fraction of x/rows, times rows.
	row := GP64()
	IMULQ(w.reciprocal, RDX)
	MULXQ(w.rows, RDX, row)

	SHLQ(U8(bits.TrailingZeros(uint(4*w.words))), row)
	ADDQ(w.table, row)
	MOVQ(row, at.pending)
	for offset := 0; offset < 4*w.words; offset += cacheLine {
		PREFETCHT0(Mem{Base: row}.Offset(offset))
	}
}
