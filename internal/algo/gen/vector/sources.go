package vector

import (
	"fmt"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Inputs returns the variable that the function's first parameter points to.
func (s *Search) Inputs() gotypes.Component { return build.Param("in").Dereference(s.in) }

// Input returns a vector with the same in every lane: the inputs' bytes from
// the given word on.
func (s *Search) Input(word gotypes.Component) *Value {
	return s.hoist(s.repeated(4*s.laneWords, address(word)))
}

// Nonces returns a vector with a batch's nonces, and zero in the other words.
func (p *Program) Nonces(batch int) *Value {
	s := p.search
	isLast := func(word int) bool { return word%s.laneWords == s.laneWords-1 }
	offsets := s.constant(func(word int) uint32 { return uint32(batch*s.Lanes() + word/s.laneWords) })
	lastWords := s.constant(func(word int) uint32 {
		if isLast(word) {
			return 0xffffffff
		}
		return 0
	})
	return p.And(p.add32(s.first.Load(), offsets), lastWords)
}

// Constant64 returns a vector of copies of n, or, in a program that is repeated,
// of the next of ns each time.
func (p *Program) Constant64(ns ...uint64) *Value {
	s := p.search
	table := s.newTable()
	for i, n := range ns {
		build.DATA(8*i, operand.U64(n))
	}
	if len(ns) == 1 {
		return s.hoist(s.repeated(8, table))
	}
	return p.apply(instruction{emit: func(dst reg.Register, _ []operand.Op) {
		pointer := build.GP64()
		build.LEAQ(table, pointer)
		s.broadcast(8, operand.Mem{Base: pointer, Index: s.repeats, Scale: 8}, dst)
	}})
}

// constant returns the vector with the given 32-bit words.
func (s *Search) constant(word func(index int) uint32) *Value {
	words := make([]uint32, s.bytes/4)
	for i := range words {
		words[i] = word(i)
	}
	return s.hoist(&Value{instruction: instruction{name: fmt.Sprint(words), emit: func(dst reg.Register, _ []operand.Op) {
		table := s.newTable()
		for i, word := range words {
			build.DATA(4*i, operand.U32(word))
		}
		s.moveUnaligned(table, dst)
	}}})
}

// parameter returns a vector of copies of a parameter's low 32 bits.
func (s *Search) parameter(name string) *Value {
	return s.hoist(&Value{instruction: instruction{name: name, emit: func(dst reg.Register, _ []operand.Op) {
		// By way of the frame, since go vet wants a parameter read at its own size.
		word, slot := build.GP64(), s.reserve()
		build.Load(build.Param(name), word)
		build.MOVQ(word, *slot)
		s.broadcast(4, *slot, dst)
	}}})
}

// repeated returns a vector of copies of size bytes of memory.
func (s *Search) repeated(size int, from operand.Mem) *Value {
	return &Value{instruction: instruction{name: from.Asm(), emit: func(dst reg.Register, _ []operand.Op) {
		s.broadcast(size, from, dst)
	}}}
}

// hoist adds v to the set-up, unless that already has an equal value.
func (s *Search) hoist(v *Value) *Value {
	if equal, ok := s.known[v.key()]; ok {
		return equal
	}
	v.invariant = true
	s.known[v.key()] = v
	s.setUp.values = append(s.setUp.values, v)
	return v
}

// newTable begins some read-only data.
func (s *Search) newTable() operand.Mem {
	s.tables++
	return build.GLOBL(fmt.Sprint(s.name, "Table", s.tables), attr.RODATA|attr.NOPTR)
}

func address(c gotypes.Component) operand.Mem {
	basic, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}
