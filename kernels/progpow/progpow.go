package progpow

import (
	"encoding/binary"
	"math/bits"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/dag"
	"github.com/lodeminer/lode/work"
)

const (
	lanes  = 16
	rounds = 64

	headerWords = 8
	itemWords   = 16
	laneWords   = 4 // that a lane takes from an entry
	entryItems  = lanes * laneWords / itemWords
	tableWords  = 4096 // at the start of the dataset, which programs look up

	fnvBasis = 0x811c9dc5
	fnvPrime = 0x01000193
)

type (
	item = dag.Item
	// An entry is what a round reads from the dataset.
	entry = [entryItems]item
	// A register has a word for each lane.
	register = [lanes]uint32
	digest   = [8]uint32
)

// define is light verification: it computes the 64 entries that a hash reads.
func (v *variant) define(message []byte, dataset *kernels.Dataset, nonce uint64) (work.Hash, []byte) {
	program := v.appendProgram(nil, v.period(message))
	head := dag.ItemsOf(dataset.Head)
	var s state
	s.begin(v, message, nonce)
	for round := range rounds {
		first := s.firstItem(dataset, round)
		var data entry
		if int(first)+entryItems <= len(head) {
			data = entry(head[first:])
		} else {
			dag.Plain.Fill(dataset, v.parents, first, data[:])
		}
		s.run(program, head, &data, round)
	}
	final, mix := s.conclude(v)
	return work.Hash(dag.AppendWords(nil, final[:])), dag.AppendWords(nil, mix[:])
}

// headerOf returns the header hash, with which a message starts.
func headerOf(message []byte) (header digest) {
	for i := range header {
		header[i] = binary.LittleEndian.Uint32(message[4*i:])
	}
	return header
}

// A state is a hash in progress.
type state struct {
	header, seed digest
	registers    [maxRegisters]register
}

func (s *state) begin(v *variant, message []byte, nonce uint64) {
	s.header = headerOf(message)
	s.seed = keccak(s.header[:], []uint32{uint32(nonce), uint32(nonce >> 32)}, v.firstPadding[:])
	if v.shortSeed {
		s.seed = digest{bits.ReverseBytes32(s.seed[1]), bits.ReverseBytes32(s.seed[0])}
	}
	for lane := range uint32(lanes) {
		random := newStream(s.seed[0], s.seed[1], lane, lane)
		for i := range v.registers {
			s.registers[i][lane] = random.next()
		}
	}
}

// firstItem returns where a round's entry is in the dataset.
func (s *state) firstItem(dataset *kernels.Dataset, round int) uint32 {
	return s.registers[0][round%lanes] % (dataset.Items / entryItems) * entryItems
}

// run takes every lane through the program once. Neither it nor the functions that
// it calls touch memory that changes under another goroutine, and watching them
// makes the race detector 30 times slower.
//
//go:norace
func (s *state) run(program []step, table []item, data *entry, round int) {
	var value register
	for _, step := range program {
		switch a := &s.registers[step.a]; step.source {
		case fromTable:
			for lane := range value {
				value[lane] = word(table, a[lane]%tableWords)
			}
		case fromEntry:
			for lane := range value {
				value[lane] = word(data[:], uint32((lane^round)%lanes*laneWords+step.a))
			}
		default:
			operate(step.source, &value, a, &s.registers[step.b])
		}
		mergeInto(step, &s.registers[step.target], &value)
	}
}

//go:norace
func word(items []item, index uint32) uint32 { return items[index/itemWords][index%itemWords] }

//go:norace
func operate(operation source, value, first, second *register) {
	for lane := range value {
		switch a, b, v := first[lane], second[lane], &value[lane]; operation {
		case add:
			*v = a + b
		case multiply:
			*v = a * b
		case multiplyHigh:
			*v, _ = bits.Mul32(a, b)
		case minimum:
			*v = min(a, b)
		case rotateLeft:
			*v = bits.RotateLeft32(a, int(b%32))
		case rotateRight:
			*v = bits.RotateLeft32(a, -int(b%32))
		case and:
			*v = a & b
		case or:
			*v = a | b
		case xor:
			*v = a ^ b
		case leadingZeros:
			*v = uint32(bits.LeadingZeros32(a) + bits.LeadingZeros32(b))
		case ones:
			*v = uint32(bits.OnesCount32(a) + bits.OnesCount32(b))
		}
	}
}

//go:norace
func mergeInto(s step, target, value *register) {
	for lane := range target {
		switch a, b := &target[lane], value[lane]; s.merge {
		case scaleAndAdd:
			*a = 33**a + b
		case xorAndScale:
			*a = 33 * (*a ^ b)
		case rotateLeftAndXor:
			*a = bits.RotateLeft32(*a, s.rotation) ^ b
		case rotateRightAndXor:
			*a = bits.RotateLeft32(*a, -s.rotation) ^ b
		}
	}
}

func (s *state) conclude(v *variant) (final, mix digest) {
	for i := range mix {
		mix[i] = fnvBasis
	}
	for lane := range lanes {
		sum := uint32(fnvBasis)
		for i := range v.registers {
			sum = fnv1a(sum, s.registers[i][lane])
		}
		mix[lane%len(mix)] = fnv1a(mix[lane%len(mix)], sum)
	}
	if v.shortSeed {
		return keccak(s.header[:], s.seed[:2], mix[:]), mix
	}
	return keccak(s.seed[:], mix[:], v.lastPadding[:]), mix
}

func fnv1a(hash, word uint32) uint32 { return (hash ^ word) * fnvPrime }
