package main

import (
	"slices"

	"github.com/lodeminer/lode/internal/algo/gen/vector"
	"github.com/lodeminer/lode/internal/algo/keccakf"
)

// A keccak is a state for each of a vector of nonces, between two rounds.
type keccak struct {
	*vector.Program
	plan
	carry vector.Carry

	a [25]*vector.Value
	d [5]*vector.Value // what theta is about to add to each column
}

// round adds the round of the given number or, in a loop, of each number in turn.
func (k *keccak) round(numbers ...int) {
	a := k.a
	k.chiIota(numbers, func(lane int) *vector.Value {
		from := keccakf.PiSource(lane)
		return k.Rotate64(k.Xor(k.d[from%5], a[from]), keccakf.Rotations[from])
	})
}

// chiIota ends a round, a row at a time, and begins the next one's theta. It asks
// afterPi for each lane.
func (k *keccak) chiIota(numbers []int, afterPi func(lane int) *vector.Value) {
	var b []*vector.Value
	var columns [5][]*vector.Value // terms of each one's parity
	for y := range 5 {
		for len(b) < 5*min(y+1+k.rowsAhead, 5) {
			b = append(b, afterPi(len(b)))
		}
		for x := range columns {
			lane := keccakf.At(x, y)
			k.a[lane] = k.XorAndNot(b[lane], b[keccakf.At(x+1, y)], b[keccakf.At(x+2, y)])
			if lane == 0 {
				k.a[lane] = k.Xor(k.a[lane], k.constant(numbers))
			}
			columns[x] = append(columns[x], k.a[lane])
			if slices.Contains(k.sumAfter, y) {
				columns[x] = []*vector.Value{k.Parity(columns[x]...)}
			}
		}
	}
	// Three-input xors could do without d, in fewer instructions. But Zen 5 reads
	// registers for only two of those a cycle, against four others, and loses 10%.
	for x := range k.d {
		k.d[x] = k.Xor(k.Rotate64(columns[(x+1)%5][0], 1), columns[(x+4)%5][0])
	}
}

func (k *keccak) constant(numbers []int) *vector.Value {
	var constants []uint64
	for _, round := range numbers {
		constants = append(constants, keccakf.RoundConstants[round])
	}
	return k.Constant64(constants...)
}

// leave hands the state to the next program.
func (k *keccak) leave() { k.carry.Save(k.Program, slices.Concat(k.a[:], k.d[:])) }

// resume begins p with the state that the last program left.
func (k *keccak) resume(p *vector.Program) {
	k.Program = p
	left := k.carry.Restore(p)
	copy(k.a[:], left)
	copy(k.d[:], left[len(k.a):])
}
