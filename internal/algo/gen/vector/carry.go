package vector

import "slices"

// A Relay hands values from one stage to the next: the first of them in cells,
// and the rest in registers. Each of those stages must be a single program, and
// all must use their relays in the same order.
type Relay struct {
	cells       []Cell
	inRegisters int
}

// NewRelay returns a relay for count values.
func (s *Search) NewRelay(count, inRegisters int) Relay {
	r := Relay{inRegisters: inRegisters}
	for range count - inRegisters {
		r.cells = append(r.cells, s.NewCell())
	}
	return r
}

// Leave ends p by handing values on.
func (r Relay) Leave(p *Program, values []*Value) {
	for i, cell := range r.cells {
		cell.Store(values[i])
	}
	for _, v := range values[len(r.cells):] {
		v.keep()
		p.left = append(p.left, v)
	}
}

// Take begins p with the values that the last program to run has left.
func (r Relay) Take(p *Program) (values []*Value) {
	for _, cell := range r.cells {
		values = append(values, cell.Load())
	}
	for range r.inRegisters {
		v := new(Value)
		p.taken, values = append(p.taken, v), append(values, v)
	}
	return values
}

// settle moves each of the values to the register of its index.
func (a *allocator) settle(values []*Value) {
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
