package vector

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Side is the number of nonces in a row, and of rows before they repeat.
const Side = 1 << sideBits

const sideBits = 5

// A Table has a word for each row. It is made in the set-up, of the vectors that
// this function returns: each has the words of the rows from first on.
//
// A search that reads one must be started at a multiple of its pass's length.
type Table func(first int) *Value

// Row returns copies of a table's word for the row that a batch is in.
func (s *Search) Row(p *Program, words Table, batch int) *Value {
	return p.apply(s.repeated(4, s.lookUp(words, batch)).instruction)
}

// AddRow returns the sum of x and [Search.Row], in one instruction if it can.
func (s *Search) AddRow(p *Program, x *Value, words Table, batch int) *Value {
	if p.ISA != AVX512 || !x.Varies() {
		return p.Sum32(x, s.Row(p, words, batch))
	}
	word := s.lookUp(words, batch)
	return p.apply(instruction{noMemory: true, emit: func(dst reg.Register, args []operand.Op) {
		build.VPADDD_BCST(word, args[0], dst)
	}}, x)
}

func (s *Search) lookUp(words Table, batch int) operand.Mem {
	var table operand.Mem
	for first := 0; first < Side; first += s.Lanes() {
		part := words(first)
		if part.home == nil {
			s.NewCell().Store(part)
		}
		if first == 0 {
			table = *part.home
		} else if *part.home != table.Offset(4*first) {
			panic(fmt.Sprint("the words from row ", first, " are already in another table"))
		}
	}
	if s.row == nil {
		s.row = build.GP64()
	}
	return table.Offset(4*(batch*s.Lanes()/Side)).Idx(s.row, 4)
}

// findRow begins a pass, if the search has rows.
func (s *Search) findRow(next reg.Register) {
	if s.row != nil {
		build.MOVQ(next, s.row)
		build.SHRQ(operand.U8(sideBits), s.row)
		build.ANDQ(operand.U8(Side-1), s.row)
	}
}
