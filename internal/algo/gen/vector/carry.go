package vector

import "slices"

// A Carry holds values between stages, or from one turn of a loop to the next: the
// first of them in cells, and the rest in registers. Each of those stages must be a
// single program, and all must use their carries in the same order.
type Carry struct {
	cells       []Cell
	inRegisters int
}

// NewCarry returns a carry for count values.
func (f *Function) NewCarry(count, inRegisters int) Carry {
	c := Carry{inRegisters: inRegisters}
	for range count - inRegisters {
		c.cells = append(c.cells, f.NewCell())
	}
	return c
}

// Save ends p by keeping values for the next program.
func (c Carry) Save(p *Program, values []*Value) {
	for i, cell := range c.cells {
		cell.Store(values[i])
	}
	for _, v := range values[len(c.cells):] {
		v.keep()
		p.liveOut = append(p.liveOut, v)
	}
}

// Restore begins p with the values that the last program to run has saved.
func (c Carry) Restore(p *Program) (values []*Value) {
	for _, cell := range c.cells {
		values = append(values, cell.Load())
	}
	for range c.inRegisters {
		v := new(Value)
		p.liveIn, values = append(p.liveIn, v), append(values, v)
	}
	return values
}

// moveIntoPlace moves each of the values to the register of its index.
func (a *allocator) moveIntoPlace(values []*Value) {
	for {
		free, blocked := -1, -1
		for r, v := range values {
			if a.holders[r] == nil {
				free = r
			} else if a.holders[r] != v {
				blocked = r
			}
		}
		switch {
		case free >= 0:
			a.place(values[free], free)
		case blocked >= 0: // only cycles are left, so break one
			a.place(a.holders[blocked], slices.Index(a.holders, nil))
		default:
			return
		}
	}
}

// place moves v to an empty register.
func (a *allocator) place(v *Value, r int) {
	a.move(a.find(v), a.register(r))
	if old := slices.Index(a.holders, v); old >= 0 {
		a.holders[old] = nil
	}
	a.holders[r] = v
}
