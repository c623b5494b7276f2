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

// Nonces adds to p a vector with a batch's nonces, and zero in the other words.
func (s *Search) Nonces(p *Program, batch int) *Value {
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
	f := p.function
	table := f.newTable()
	for i, n := range ns {
		build.DATA(8*i, operand.U64(n))
	}
	if len(ns) == 1 {
		return f.hoist(f.repeated(8, table))
	}
	return p.apply(instruction{emit: func(dst reg.Register, _ []operand.Op) {
		pointer := build.GP64()
		build.LEAQ(table, pointer)
		f.broadcast(8, operand.Mem{Base: pointer, Index: f.repeats, Scale: 8}, dst)
	}})
}

// constant returns the vector with the given 32-bit words.
func (f *Function) constant(word func(index int) uint32) *Value {
	words := make([]uint32, f.bytes/4)
	for i := range words {
		words[i] = word(i)
	}
	return f.hoist(&Value{instruction: instruction{name: fmt.Sprint(words), emit: func(dst reg.Register, _ []operand.Op) {
		table := f.newTable()
		for i, word := range words {
			build.DATA(4*i, operand.U32(word))
		}
		f.moveUnaligned(table, dst)
	}}})
}

// parameter returns a vector of copies of a parameter's low 32 bits.
func (f *Function) parameter(name string) *Value {
	return f.hoist(&Value{instruction: instruction{name: name, emit: func(dst reg.Register, _ []operand.Op) {
		// By way of the frame, since go vet wants a parameter read at its own size.
		word, slot := build.GP64(), f.reserve()
		build.Load(build.Param(name), word)
		build.MOVQ(word, *slot)
		f.broadcast(4, *slot, dst)
	}}})
}

// repeated returns a vector of copies of size bytes of memory.
func (f *Function) repeated(size int, from operand.Mem) *Value {
	return &Value{instruction: instruction{name: from.Asm(), emit: func(dst reg.Register, _ []operand.Op) {
		f.broadcast(size, from, dst)
	}}}
}

// hoist adds v to the set-up, unless that already has an equal value.
func (f *Function) hoist(v *Value) *Value {
	if equal, ok := f.known[v.key()]; ok {
		return equal
	}
	v.invariant = true
	f.known[v.key()] = v
	f.setUp.values = append(f.setUp.values, v)
	return v
}

// newTable begins some read-only data.
func (f *Function) newTable() operand.Mem {
	f.tables++
	return build.GLOBL(fmt.Sprint(f.name, "Table", f.tables), attr.RODATA|attr.NOPTR)
}

func address(c gotypes.Component) operand.Mem {
	basic, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}
