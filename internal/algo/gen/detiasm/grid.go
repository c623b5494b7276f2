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
//	W[t] = base[t] ^ column's delta[t] ^ row's delta[t]
//
// where base is the schedule of the grid's first nonce.
// In all but a few words the two deltas have no bit in common. Then W[t] + K is
// a number for the column plus a number for the row, and the set-up can make
// tables of both. The search is left with no schedule to compute.
type grid struct {
	*vector.Search
	base          [rounds]*vector.Value
	columns, rows [rounds]deltas
}

// deltas are what each column, or each row, flips in one word of the schedule.
type deltas [side]uint32

func newGrid(s *vector.Search) *grid {
	g := &grid{Search: s}
	for i := range side {
		column, row := delta(i), delta(i*side)
		for t := range rounds {
			g.columns[t][i], g.rows[t][i] = column[t], row[t]
		}
	}
	return g
}

// expand computes word t of the first nonce's schedule.
func (g *grid) expand(t int) {
	p, w := g.NewProgram(), &g.base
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

// delta returns the bits of the schedule that a nonce flips.
func delta(nonce int) (w [rounds]uint32) {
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

// mask returns the bits that any of the deltas has.
func (ds *deltas) mask() (mask uint32) {
	for _, delta := range ds {
		mask |= delta
	}
	return mask
}

// A formula makes a table's entries of its deltas.
type formula func(delta *vector.Value) *vector.Value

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
	zero, base, fixed := g.Constant32(0), g.base[t], g.Constant32(k)
	if !e.Varies() { // then it goes into a table too
		e, fixed = zero, p.Sum32(e, fixed)
	}
	entry := func(flipped, added *vector.Value) formula {
		return func(delta *vector.Value) *vector.Value { return p.Sum32(p.Parity(flipped, delta), added) }
	}

	const topBit = 1 << 31 // which adds as it xors, since its carry is lost
	switch inColumns, inRows := g.columns[t].mask(), g.rows[t].mask(); {
	case inRows == 0:
		return p.Sum32(e, g.byColumn(t, batch, entry(base, fixed)))
	case inColumns == 0:
		return g.AddRow(p, e, g.byRow(t, entry(base, fixed)), batch)
	case inColumns&inRows&^topBit == 0:
		ofColumn := p.And(base, g.Constant32(inColumns))
		e = p.Sum32(e, g.byColumn(t, batch, entry(ofColumn, zero)))
		return g.AddRow(p, e, g.byRow(t, entry(p.Xor(base, ofColumn), fixed)), batch)
	}
	w := p.Xor(g.Row(p, g.byRow(t, entry(zero, zero)), batch), g.byColumn(t, batch, entry(base, zero)))
	return p.Sum32(e, fixed, w)
}
