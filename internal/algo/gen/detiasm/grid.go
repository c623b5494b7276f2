package main

import (
	"encoding/binary"
	"math/bits"

	"github.com/lodeminer/lode/internal/algo/gen/vector"
	"github.com/lodeminer/lode/kernels/deti"
)

const (
	coinSize  = 55
	coinWords = 14          // with the first byte of padding
	side      = vector.Side // of a grid
)

// A grid is 1,024 nonces: their low five bits are the column, and the next five
// the row. SHA-1's schedule is linear, so for each of them
//
//	W[t] = corner[t] ^ column's trace[t] ^ row's trace[t]
//
// In all but a few words the two traces have no bit in common. Then W[t] + K is
// a number for the column plus a number for the row, and the set-up can make
// tables of both. The search is left with no schedule to compute.
type grid struct {
	*vector.Search
	corner        [rounds]*vector.Value
	columns, rows [rounds]traces
}

// traces are what each column, or each row, flips in one word of the schedule.
type traces [side]uint32

func newGrid(s *vector.Search) *grid {
	g := &grid{Search: s}
	for i := range side {
		column, row := trace(i), trace(i*side)
		for t := range rounds {
			g.columns[t][i], g.rows[t][i] = column[t], row[t]
		}
	}
	return g
}

// expand computes word t of the corner's schedule.
func (g *grid) expand(t int) {
	p, w := g.NewProgram(), &g.corner
	switch {
	case t < coinWords:
		w[t] = p.SwapBytes32(g.Input(g.Inputs().Index(4 * t)))
	case t < 15:
		w[t] = g.Constant32(0)
	case t == 15:
		w[t] = g.Constant32(8 * coinSize)
	default:
		w[t] = p.Rotate32(p.Parity(w[t-16], w[t-14], w[t-8], w[t-3]), 1)
	}
}

// trace returns the bits of the schedule that a nonce flips.
func trace(nonce int) (w [rounds]uint32) {
	_, flipped := deti.DETI.Define(make([]byte, coinSize), nil, uint64(nonce))
	flipped = append(flipped, 0)
	for t := range coinWords {
		w[t] = binary.BigEndian.Uint32(flipped[4*t:])
	}
	for t := 16; t < rounds; t++ {
		w[t] = bits.RotateLeft32(w[t-3]^w[t-8]^w[t-14]^w[t-16], 1)
	}
	return w
}

// mask returns the bits that any of the traces has.
func (ts *traces) mask() (mask uint32) {
	for _, trace := range ts {
		mask |= trace
	}
	return mask
}

// A formula makes a table's entries of its traces.
type formula func(trace *vector.Value) *vector.Value

// byColumn tabulates a formula for the columns of a batch.
func (g *grid) byColumn(t, batch int, f formula) *vector.Value {
	return f(g.Words32(g.columns[t][batch*g.Lanes()%side:]))
}

// byRow tabulates a formula for all the rows.
func (g *grid) byRow(t int, f formula) vector.Table {
	return func(first int) *vector.Value { return f(g.Words32(g.rows[t][first:])) }
}

// addWord returns e + W[t] + k for a batch.
func (g *grid) addWord(p *vector.Program, batch, t int, e *vector.Value, k uint32) *vector.Value {
	zero, corner, fixed := g.Constant32(0), g.corner[t], g.Constant32(k)
	if !e.Varies() { // then it goes into a table too
		e, fixed = zero, p.Sum32(e, fixed)
	}
	entry := func(flipped, added *vector.Value) formula {
		return func(trace *vector.Value) *vector.Value { return p.Sum32(p.Parity(flipped, trace), added) }
	}

	const carriesNothing = 1 << 31
	switch inColumns, inRows := g.columns[t].mask(), g.rows[t].mask(); {
	case inRows == 0:
		return p.Sum32(e, g.byColumn(t, batch, entry(corner, fixed)))
	case inColumns == 0:
		return p.AddRow(e, g.byRow(t, entry(corner, fixed)), batch)
	case inColumns&inRows&^carriesNothing == 0:
		ofColumn := p.And(corner, g.Constant32(inColumns))
		e = p.Sum32(e, g.byColumn(t, batch, entry(ofColumn, zero)))
		return p.AddRow(e, g.byRow(t, entry(p.Xor(corner, ofColumn), fixed)), batch)
	}
	w := p.Xor(p.Row(g.byRow(t, entry(zero, zero)), batch), g.byColumn(t, batch, entry(corner, zero)))
	return p.Sum32(e, fixed, w)
}
