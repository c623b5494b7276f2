package vector

import (
	"fmt"
	"math"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A frame is the function's stack, as slots that each hold a vector.
type frame struct {
	ISA
	base  operand.Mem
	slots int
	spare []operand.Mem // spill slots that are free again

	reserved int // how many of the first registers never hold a value
	jumps    int // emitted so far
}

func (f *frame) register(index int) reg.Register { return f.ISA.register(f.reserved + index) }

// reserve returns a slot that nothing else has used.
func (f *frame) reserve() *operand.Mem {
	slot := f.base.Offset(f.slots * f.bytes)
	f.slots++
	return &slot
}

func (f *frame) spillSlot() operand.Mem {
	if len(f.spare) == 0 {
		return *f.reserve()
	}
	slot := f.spare[len(f.spare)-1]
	f.spare = f.spare[:len(f.spare)-1]
	return slot
}

// An allocator gives registers to a program's operations. When it has none left,
// it spills the value whose next use is furthest away (Belady's rule).
type allocator struct {
	*frame
	holders []*Value         // of each register
	uses    map[*Value][]int // the operations yet to read each value
	spilled map[*Value]operand.Mem
}

// compile emits a program.
func (f *frame) compile(p *Program) {
	a := allocator{f, make([]*Value, f.registers-f.reserved), map[*Value][]int{}, map[*Value]operand.Mem{}}
	for i, v := range p.values {
		for _, arg := range v.args {
			a.uses[arg] = append(a.uses[arg], i)
		}
	}
	for _, v := range p.liveOut {
		a.uses[v] = append(a.uses[v], len(p.values))
	}
	for r, v := range p.liveIn {
		a.holders[r] = v
		a.release(v)
	}
	for i, v := range p.values {
		a.compute(v)
		if (i+1)%jumpEvery == 0 {
			f.jump()
		}
	}
	a.moveIntoPlace(p.liveOut)
}

// jumpEvery is in operations. Anything from 64 to 128 measures the same.
const jumpEvery = 96

// jump emits a jump to the next operation. Once a Zen core has missed its micro-op
// cache, it seems to stay with the slower decoders until a branch is taken.
func (f *frame) jump() {
	f.jumps++
	label := fmt.Sprint("hop", f.jumps)
	build.JMP(operand.LabelRef(label))
	build.UD2() // never reached, but without it the jump is optimised away
	build.Label(label)
}

func (a *allocator) compute(v *Value) {
	args := a.arrange(v)
	for i, arg := range args {
		copied := i == 0 && v.inPlace
		fromMemory := i == len(args)-1 && !v.noMemory
		if !copied && !fromMemory {
			a.load(arg, args)
		}
	}
	var operands []operand.Op
	for _, arg := range args {
		operands = append(operands, a.find(arg))
	}

	r := a.destination(v, args)
	dst := a.register(r)
	if v.inPlace && operands[0] != dst {
		a.move(operands[0], dst)
	}
	v.emit(dst, operands)
	if v.home != nil {
		a.move(dst, *v.home)
	}

	for _, arg := range args {
		a.uses[arg] = a.uses[arg][1:]
		a.release(arg)
	}
	a.holders[r] = v
	a.release(v)
}

// arrange orders the arguments, if it may: first one that can be overwritten,
// and last one that is in memory.
func (a *allocator) arrange(v *Value) []*Value {
	if !v.commutes {
		return v.args
	}
	rank := func(arg *Value) int {
		switch {
		case !a.held(arg):
			return 2
		case !a.lastUse(arg):
			return 1
		}
		return 0
	}
	return slices.SortedStableFunc(slices.Values(v.args), func(x, y *Value) int { return rank(x) - rank(y) })
}

// destination picks v's register: if it can, that of an argument's last use.
func (a *allocator) destination(v *Value, args []*Value) int {
	candidates := args
	if v.inPlace {
		candidates = args[:1]
	}
	for _, arg := range candidates {
		if a.held(arg) && a.lastUse(arg) {
			return slices.Index(a.holders, arg)
		}
	}
	return a.vacate(args)
}

func (a *allocator) held(v *Value) bool    { return slices.Contains(a.holders, v) }
func (a *allocator) lastUse(v *Value) bool { return len(a.uses[v]) == 1 }

// find returns the register or the slot that v is in.
func (a *allocator) find(v *Value) operand.Op {
	if r := slices.Index(a.holders, v); r >= 0 {
		return a.register(r)
	}
	if v.home != nil {
		return *v.home
	}
	return a.spilled[v]
}

// load brings v into a register, and spills none of the pinned values for it.
func (a *allocator) load(v *Value, pinned []*Value) {
	if !a.held(v) {
		a.place(v, a.vacate(pinned))
	}
}

// vacate returns an empty register, by spilling if it must.
func (a *allocator) vacate(pinned []*Value) int {
	if r := slices.Index(a.holders, nil); r >= 0 {
		return r
	}
	victim, latest := 0, math.MinInt
	for r, v := range a.holders {
		if next := a.uses[v][0]; next > latest && !slices.Contains(pinned, v) {
			victim, latest = r, next
		}
	}
	v := a.holders[victim]
	if _, stored := a.spilled[v]; !stored && v.home == nil {
		a.spilled[v] = a.spillSlot()
		a.move(a.register(victim), a.spilled[v])
	}
	a.holders[victim] = nil
	return victim
}

// release frees what v holds, unless it is still to be read.
func (a *allocator) release(v *Value) {
	if len(a.uses[v]) > 0 {
		return
	}
	if r := slices.Index(a.holders, v); r >= 0 {
		a.holders[r] = nil
	}
	if slot, ok := a.spilled[v]; ok {
		a.spare = append(a.spare, slot)
		delete(a.spilled, v)
	}
}
