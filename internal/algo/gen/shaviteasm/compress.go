package main

import (
	"slices"

	"github.com/lodeminer/lode/internal/algo/gen/vector"
)

const rounds = 14

// Each value is a quad, an AES state of four words, for each of a vector of nonces.
type (
	chain   [4]*vector.Value
	row     [8]*vector.Value // a round's keys; the first round's are the block
	counter [4]*vector.Value // what it adds to the keys at counterPlaces
)

// counterPlaces says which keys take the counter.
var counterPlaces = []int{32 / 4, 164 / 4, 316 / 4, 440 / 4}

// compress returns the chain that follows h.
func compress(p *vector.Program, h chain, block row, count counter) chain {
	k := schedule{Program: p, keys: block[:], counter: count}
	a, b, c, d := h[0], h[1], h[2], h[3]
	for round := range rounds {
		a = k.feistel(a, b, 8*round)
		c = k.feistel(c, d, 8*round+4)
		a, b, c, d = d, a, b, c
	}
	return chain{p.Xor(a, h[0]), p.Xor(b, h[1]), p.Xor(c, h[2]), p.Xor(d, h[3])}
}

// A schedule makes each key just before it is used, so that few are alive at once.
//
// Its rows are made by AES and by xors in turn, each key from the one before,
// and that dependency is what a batch waits for. But the key before enters AES
// only as a final xor. So the first keys of an AES row are computed early, without
// the last key of the row before, and that is xored into these partial keys later.
type schedule struct {
	*vector.Program
	keys    []*vector.Value
	partial []*vector.Value // of the coming or current AES row
	counter counter
}

// earlyKeys is how many keys of a row are computed early. Each costs a xor.
const earlyKeys = 4

// feistel returns target ^ F(x), where F is four AES rounds with the keys from i on.
func (k *schedule) feistel(target, x *vector.Value, i int) *vector.Value {
	x = k.Xor(x, k.key(i))
	for step := 1; step < 4; step++ {
		x = k.AES(x, k.key(i+step))
	}
	return k.AES(x, target)
}

// key returns key i, which must not be beyond the next to be made.
func (k *schedule) key(i int) *vector.Value {
	if i < len(k.keys) {
		return k.keys[i]
	}
	switch column := i % 8; {
	case i/8%2 == 0:
		k.keys = append(k.keys, k.Xor(k.AlignWords(k.keys[i-2], k.keys[i-1]), k.keys[i-8]))
		if column >= 2 && column-2 < earlyKeys {
			k.addPartial(i - 2 + 8) // it takes over the register of key i-2
		}
	case column < len(k.partial):
		k.keys = append(k.keys, k.Xor(k.partial[column], k.keys[i-column-1]))
	default:
		k.keys = append(k.keys, k.encrypted(i, k.keys[i-1]))
	}
	return k.keys[i]
}

func (k *schedule) addPartial(i int) {
	before := k.Zero()
	if i%8 > 0 {
		before = k.partial[i%8-1]
	}
	k.partial = append(k.partial[:i%8], k.encrypted(i, before))
}

// encrypted returns key i of an AES row, given the key before it.
func (k *schedule) encrypted(i int, before *vector.Value) *vector.Value {
	key := k.AES(k.RotateWords(k.keys[i-8]), before)
	if place := slices.Index(counterPlaces, i); place >= 0 {
		key = k.Xor(key, k.counter[place])
	}
	return key
}
