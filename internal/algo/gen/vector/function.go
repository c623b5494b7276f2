package vector

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A Function builds an assembly function: a set-up, which computes the invariant
// values, and then its stages in order.
type Function struct {
	frame
	name    string
	repeats reg.Register // the loop counter of a repeated stage

	setUp  *Program
	known  map[string]*Value // the set-up's values, by key
	tables int               // of constants, so far
	stages []stage
}

// A stage is programs that run side by side, one or more times.
type stage struct {
	programs   []*Program
	lag, times int
	merged     *Program // set by emitSetUp
}

// NewFunction begins a function with a signature in Go's syntax.
func NewFunction(name string, isa ISA, signature string) *Function {
	build.TEXT(name, 0, signature)
	build.Pragma("noescape")
	f := &Function{
		frame:   frame{ISA: isa, base: operand.Mem{Base: build.GP64()}},
		name:    name,
		repeats: build.GP64(),
		known:   map[string]*Value{},
	}
	f.setUp = f.NewProgram()
	return f
}

// NewProgram returns an empty program, which does nothing until it is run.
func (f *Function) NewProgram() *Program { return &Program{ISA: f.ISA, function: f} }

// NewCell returns a cell of its own.
func (f *Function) NewCell() Cell { return Cell{f.reserve()} }

// Run adds a stage of programs, interleaved, each lag operations behind the last.
func (f *Function) Run(lag int, programs ...*Program) {
	f.stages = append(f.stages, stage{programs: programs, lag: lag, times: 1})
}

// Repeat adds a stage that is a loop over a program.
func (f *Function) Repeat(times int, p *Program) {
	f.stages = append(f.stages, stage{programs: []*Program{p}, times: times})
}

// Finish emits the function.
func (f *Function) Finish() {
	f.emitSetUp()
	f.emitStages()
	f.emitReturn()
}

func (f *Function) emitSetUp() {
	for i, stage := range f.stages {
		f.stages[i].merged = f.storeInvariants(interleave(stage.programs, stage.lag))
	}
	build.Comment("What no nonce affects, kept in an aligned frame.")
	build.LEAQ(operand.NewStackAddr(f.bytes-1), f.base.Base)
	build.ANDQ(operand.I8(-f.bytes), f.base.Base)
	f.compile(interleave([]*Program{f.setUp}, 0))
}

// storeInvariants gives a slot to each value of the set-up that p reads.
func (f *Function) storeInvariants(p *Program) *Program {
	for _, v := range p.values {
		for _, arg := range v.args {
			if arg.invariant && arg.home == nil {
				arg.home = f.reserve()
			}
		}
	}
	return p
}

func (f *Function) emitStages() {
	for i, stage := range f.stages {
		if stage.times == 1 {
			f.compile(stage.merged)
			continue
		}
		label := fmt.Sprint("stage", i)
		build.XORQ(f.repeats, f.repeats)
		build.Label(label)
		f.compile(stage.merged)
		build.INCQ(f.repeats)
		build.CMPQ(f.repeats, operand.U8(stage.times))
		build.JB(operand.LabelRef(label))
	}
}

func (f *Function) emitReturn() {
	if f.ISA == AVX2 || f.ISA == AVX512 {
		build.VZEROUPPER()
	}
	build.RET()
	build.AllocLocal((f.slots + 1) * f.bytes)
}

// Load returns the vector at an offset from a parameter that is a pointer.
func (p *Program) Load(parameter string, offset int) *Value {
	return p.apply(instruction{emit: func(dst reg.Register, _ []operand.Op) {
		p.moveUnaligned(pointee(parameter).Offset(offset), dst)
	}})
}

// Store writes v at an offset from a parameter that is a pointer.
func (p *Program) Store(parameter string, offset int, v *Value) {
	p.apply(instruction{noMemory: true, emit: func(_ reg.Register, args []operand.Op) {
		p.moveUnaligned(args[0], pointee(parameter).Offset(offset))
	}}, v).keep()
}

func pointee(parameter string) operand.Mem {
	return operand.Mem{Base: build.Load(build.Param(parameter), build.GP64())}
}
