package vector

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A Search builds an assembly function of the type simd.Search.
//
// Its vectors are cut into lanes, one for each nonce. The last 32-bit word of a
// lane is where the nonce comes in, and where the top of its hash goes out.
// A pass of its loop hashes one or more batches, each a vector of nonces.
type Search struct {
	frame
	name      string
	laneWords int
	in        reg.Register // points to the inputs
	repeats   reg.Register // the loop counter of a repeated stage
	row       reg.Register // of a pass's first nonce; nil unless a table needs it

	setUp  *Program
	known  map[string]*Value // the set-up's values, by key
	tables int               // of constants, so far

	first    Cell     // has a pass's first nonce in every word
	prologue *Program // runs before the first pass
	stages   []stage  // of a pass
	tops     []Cell   // of each batch
}

// A stage is programs that run side by side, one or more times.
type stage struct {
	programs   []*Program
	lag, times int
}

// NewSearch begins a function whose inputs have the given Go type.
func NewSearch(name string, isa ISA, laneBytes int, inputs string) *Search {
	build.TEXT(name, 0, fmt.Sprintf("func(in *%s, limit uint32, first, end uint64) (next, hits uint64)", inputs))
	build.Pragma("noescape")
	s := &Search{
		frame:     frame{ISA: isa, base: operand.Mem{Base: build.GP64()}},
		name:      name,
		laneWords: laneBytes / 4,
		in:        build.Load(build.Param("in"), build.GP64()),
		repeats:   build.GP64(),
		known:     map[string]*Value{},
	}
	s.setUp, s.prologue, s.first = s.NewProgram(), s.NewProgram(), s.NewCell()
	return s
}

// NewProgram returns an empty program, which does nothing until it is run.
func (s *Search) NewProgram() *Program { return &Program{ISA: s.ISA, search: s} }

// NewCell returns a cell of its own.
func (s *Search) NewCell() Cell { return Cell{s.reserve()} }

// Prologue returns the program that runs once, before the first pass.
func (s *Search) Prologue() *Program { return s.prologue }

// Run adds programs to the pass, interleaved, each lag operations behind the last.
func (s *Search) Run(lag int, programs ...*Program) {
	s.stages = append(s.stages, stage{programs, lag, 1})
}

// Repeat adds a loop over a program to the pass.
func (s *Search) Repeat(times int, p *Program) {
	s.stages = append(s.stages, stage{[]*Program{p}, 0, times})
}

// Report gives the tops of the next batch's hashes, starting with batch 0.
func (s *Search) Report(top *Value) {
	cell := s.NewCell()
	cell.Store(top)
	s.tops = append(s.tops, cell)
}

// Lanes returns how many nonces a batch has.
func (s *Search) Lanes() int { return s.bytes / 4 / s.laneWords }

// Finish emits the function.
func (s *Search) Finish() {
	stride := len(s.tops) * s.Lanes()
	limit := s.NewCell()
	limit.Store(s.parameter("limit"))
	s.first.Store(s.parameter("first"))
	lowest := s.endPass(stride)
	prologue := s.storeInvariants(interleave([]*Program{s.prologue}, 0))
	var pass []*Program
	for _, stage := range s.stages {
		pass = append(pass, s.storeInvariants(interleave(stage.programs, stage.lag)))
	}

	build.Comment("What no nonce affects, kept in an aligned frame.")
	build.LEAQ(operand.NewStackAddr(s.bytes-1), s.base.Base)
	build.ANDQ(operand.I8(-s.bytes), s.base.Base)
	s.compile(interleave([]*Program{s.setUp}, 0))
	s.compile(prologue)
	next := build.Load(build.Param("first"), build.GP64())
	end := build.Load(build.Param("end"), build.GP64())
	hits := build.GP64()
	build.XORQ(hits, hits)

	build.Label("pass")
	build.Commentf("Hash %d nonces.", stride)
	s.findRow(next)
	for i, p := range pass {
		s.loop(fmt.Sprint("stage", i), s.stages[i].times, p)
	}
	build.ADDQ(operand.U8(stride), next)
	s.branchOnHit(lowest, limit, "hit")
	build.CMPQ(next, end)
	build.JB(operand.LabelRef("pass"))
	build.JMP(operand.LabelRef("done"))

	build.Label("hit")
	s.listHits(hits)

	build.Label("done")
	build.Store(next, build.Return("next"))
	build.Store(hits, build.Return("hits"))
	if s.ISA != SSE {
		build.VZEROUPPER()
	}
	build.RET()
	build.AllocLocal((s.slots + 1) * s.bytes)
}

// endPass adds a pass's last stage: it finds the lowest top in each lane, and
// moves on to the next nonces.
func (s *Search) endPass(stride int) (lowest Cell) {
	p := s.NewProgram()
	s.first.Store(p.add32(s.first.Load(), s.constant(func(int) uint32 { return uint32(stride) })))
	s.Run(0, p)
	if len(s.tops) == 1 {
		return s.tops[0]
	}
	low := s.tops[0].Load()
	for _, top := range s.tops[1:] {
		low = p.min32(low, top.Load())
	}
	lowest = s.NewCell()
	lowest.Store(low)
	return lowest
}

// storeInvariants gives a slot to each value of the set-up that p reads.
func (s *Search) storeInvariants(p *Program) *Program {
	for _, v := range p.values {
		for _, arg := range v.args {
			if arg.invariant && arg.home == nil {
				arg.home = s.reserve()
			}
		}
	}
	return p
}

func (s *Search) loop(label string, times int, p *Program) {
	if times == 1 {
		s.compile(p)
		return
	}
	build.XORQ(s.repeats, s.repeats)
	build.Label(label)
	s.compile(p)
	build.INCQ(s.repeats)
	build.CMPQ(s.repeats, operand.U8(times))
	build.JB(operand.LabelRef(label))
}

func (s *Search) branchOnHit(lowest, limit Cell, label string) {
	var lastWords uint32
	for lane := range s.Lanes() {
		lastWords |= 1 << ((lane+1)*s.laneWords - 1)
	}
	mask := build.GP32()
	s.atMost(*lowest.home, *limit.home, mask)
	build.TESTL(operand.U32(lastWords), mask)
	build.JNZ(operand.LabelRef(label))
}

// listHits shifts into hits a bit for each nonce of the pass.
func (s *Search) listHits(hits reg.Register) {
	build.Comment("Collect a bit for each nonce: the comparison borrows on a miss.")
	limit := build.Load(build.Param("limit"), build.GP32())
	for _, top := range s.tops {
		for lane := range s.Lanes() {
			build.CMPL(limit, top.home.Offset(4*((lane+1)*s.laneWords-1)))
			build.CMC()
			build.ADCQ(hits, hits)
		}
	}
}
