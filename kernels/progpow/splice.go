package progpow

import (
	"fmt"
	"io/fs"
	"regexp"
	"strings"
)

// A period's files are a kernel's, with the holes of gpu/program.h filled in as
// they are read by [fs.ReadFile].
type periodFiles struct {
	fs.FS
	*variant
	copies  int // of the table
	program []step
}

// hole matches a hole's name, and its operands.
var hole = regexp.MustCompile(`/\* splice (\w+) (.*?)\*/`)

func (f periodFiles) ReadFile(name string) ([]byte, error) {
	text, err := fs.ReadFile(f.FS, name)
	return hole.ReplaceAllFunc(text, func(comment []byte) []byte {
		parts := hole.FindStringSubmatch(string(comment))
		return []byte(f.fill(parts[1], strings.Fields(parts[2])))
	}), err
}

// fill returns a hole's code on one line, since it may lie in a string of C.
func (f periodFiles) fill(name string, operands []string) string {
	last := len(f.program) - laneWords
	shortSeed := 0
	if f.shortSeed {
		shortSeed = 1
	}
	switch name {
	case "registers":
		return fmt.Sprintf("mov.u32 %s, %d;", operands[0], f.registers)
	case "short_seed":
		return fmt.Sprintf("mov.u32 %s, %d;", operands[0], shortSeed)
	case "program":
		return f.ptx(f.program[:last], operands)
	case "entry":
		return f.ptx(f.program[last:], operands)
	case "c_registers":
		return fmt.Sprint(f.registers)
	case "c_short_seed":
		return fmt.Sprint(shortSeed)
	case "c_program":
		return c(f.program[:last])
	case "c_entry":
		return c(f.program[last:])
	}
	panic("unknown hole " + name)
}

// In these templates $a and $b are a step's registers, $d is its target and $n its
// rotation. The value passes from the source to the merge in v.
var (
	sources = [...]struct{ c, ptx string }{
		add:          {"$a + $b", "add.u32 v, $a, $b;"},
		multiply:     {"$a * $b", "mul.lo.u32 v, $a, $b;"},
		multiplyHigh: {"mul_hi($a, $b)", "mul.hi.u32 v, $a, $b;"},
		minimum:      {"min($a, $b)", "min.u32 v, $a, $b;"},
		rotateLeft:   {"rotate($a, $b)", "shf.l.wrap.b32 v, $a, $a, $b;"},
		rotateRight:  {"rotate($a, -$b)", "shf.r.wrap.b32 v, $a, $a, $b;"},
		and:          {"$a & $b", "and.b32 v, $a, $b;"},
		or:           {"$a | $b", "or.b32 v, $a, $b;"},
		xor:          {"$a ^ $b", "xor.b32 v, $a, $b;"},
		// A card computes clz as 31 - bfind, so summing first saves a subtraction.
		leadingZeros: {"clz($a) + clz($b)", "bfind.u32 v, $a; bfind.u32 t, $b; add.u32 v, v, t; sub.u32 v, 62, v;"},
		ones:         {"popcount($a) + popcount($b)", "popc.b32 v, $a; popc.b32 t, $b; add.u32 v, v, t;"},
		fromTable:    {"table[$a % TABLE_WORDS * COPIES]", "$address ld.shared.u32 v, [t];"},
		fromEntry:    {"$g", "mov.u32 v, $g;"},
	}
	merges = [...]struct{ c, ptx string }{
		scaleAndAdd:       {"33 * $d + v", "mad.lo.u32 $d, $d, 33, v;"},
		xorAndScale:       {"33 * ($d ^ v)", "xor.b32 $d, $d, v; mul.lo.u32 $d, $d, 33;"},
		rotateLeftAndXor:  {"rotate($d, $nu) ^ v", "shf.l.wrap.b32 $d, $d, $d, $n; xor.b32 $d, $d, v;"},
		rotateRightAndXor: {"rotate($d, -$nu) ^ v", "shf.r.wrap.b32 $d, $d, $d, $n; xor.b32 $d, $d, v;"},
	}
)

// ptx writes steps on operands that are the registers, and then the table's
// address or the entry's words.
func (f periodFiles) ptx(steps []step, operands []string) string {
	inputs := operands[maxRegisters:]
	var text strings.Builder
	for _, s := range steps {
		template := strings.Replace(sources[s.source].ptx, "$address", f.address(inputs[0]), 1) + " " + merges[s.merge].ptx + " "
		text.WriteString(s.expand(template, operands[s.a], operands[s.b], operands[s.target], inputs[s.a%len(inputs)]))
	}
	return "{ .reg .b32 v, t; " + text.String() + "}"
}

// address sets t to the address of the table's word $a mod 4096.
func (f periodFiles) address(table string) string {
	if stride := 4 * f.copies; stride < 16 {
		return fmt.Sprintf("and.b32 t, $a, %d; mad.lo.u32 t, t, %d, %s;", tableWords-1, stride, table)
	}
	// The low 16 bits of 16 * $a are 16 * ($a mod 4096), and dp2a multiplies just those
	// by copies/4 and adds the table. Both run on the FMA pipe, and spare the busier ALU.
	return fmt.Sprintf("mul.lo.u32 t, $a, 16; dp2a.lo.u32.u32 t, t, %d, %s;", f.copies/4, table)
}

// c writes steps in OpenCL C.
func c(steps []step) string {
	at := func(array string, i int) string { return fmt.Sprintf("%s[%d]", array, i) }
	var text strings.Builder
	for _, s := range steps {
		template := "v = " + sources[s.source].c + "; $d = " + merges[s.merge].c + "; "
		text.WriteString(s.expand(template, at("m", s.a), at("m", s.b), at("m", s.target), at("g", s.a)))
	}
	return "u32 v; " + text.String()
}

func (s step) expand(template, a, b, target, word string) string {
	return strings.NewReplacer("$a", a, "$b", b, "$d", target, "$g", word, "$n", fmt.Sprint(s.rotation)).Replace(template)
}
