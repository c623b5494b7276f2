package progpow

import "encoding/binary"

const (
	maxRegisters = 32
	maxSteps     = 12 + 20 + laneWords
)

// A step computes a value and merges it into a register.
type step struct {
	source   source
	a, b     int // the registers that it reads, or for fromEntry a is the word
	target   int
	merge    merge
	rotation int // of the merges that rotate: 1 to 31
}

// A source is where a step's value comes from: an operation on registers a and
// b, the table at register a, or the dataset.
type source uint32

const (
	add source = iota
	multiply
	multiplyHigh
	minimum
	rotateLeft
	rotateRight
	and
	or
	xor
	leadingZeros
	ones
	operationCount

	fromTable
	fromEntry
)

// A merge is how a value goes into a register.
type merge uint32

const (
	scaleAndAdd merge = iota
	xorAndScale
	rotateLeftAndXor
	rotateRightAndXor
	mergeCount
)

// period returns the number of a message's program.
func (v *variant) period(message []byte) uint64 {
	return binary.LittleEndian.Uint64(message[4*headerWords:]) / v.periodLength
}

// appendProgram appends a period's steps. The order of the draws is consensus.
func (v *variant) appendProgram(steps []step, period uint64) []step {
	random := newStream(uint32(period), uint32(period>>32), uint32(period), uint32(period>>32))
	var targets, addresses [maxRegisters]int
	for i := range v.registers {
		targets[i], addresses[i] = i, i
	}
	for i := v.registers - 1; i > 0; i-- {
		j := random.below(i + 1)
		targets[i], targets[j] = targets[j], targets[i]
		j = random.below(i + 1)
		addresses[i], addresses[j] = addresses[j], addresses[i]
	}

	taken := 0
	take := func() int {
		taken++
		return targets[(taken-1)%v.registers]
	}
	emit := func(s step) {
		draw := random.next()
		s.merge, s.rotation = merge(draw)%mergeCount, int(draw>>16%31+1)
		steps = append(steps, s)
	}
	for i := range v.operations {
		if i < v.lookups {
			emit(step{source: fromTable, a: addresses[i], target: take()})
		}
		pair := random.below(v.registers * (v.registers - 1))
		a, b := pair%v.registers, pair/v.registers
		if b >= a {
			b++
		}
		operation := (source(random.next())%operationCount + source(v.operationOffset)) % operationCount
		emit(step{source: operation, a: a, b: b, target: take()})
	}
	emit(step{source: fromEntry, a: 0, target: 0})
	for word := 1; word < laneWords; word++ {
		emit(step{source: fromEntry, a: word, target: take()})
	}
	return steps
}

// A stream is the random number generator KISS99.
type stream struct{ z, w, x, y uint32 }

func newStream(p, q, r, s uint32) stream {
	z := fnv1a(fnvBasis, p)
	w := fnv1a(z, q)
	x := fnv1a(w, r)
	return stream{z, w, x, fnv1a(x, s)}
}

func (s *stream) next() uint32 {
	s.z = 36969*(s.z&0xffff) + s.z>>16
	s.w = 18000*(s.w&0xffff) + s.w>>16
	s.x ^= s.x << 17
	s.x ^= s.x >> 13
	s.x ^= s.x << 5
	s.y = 69069*s.y + 1234567
	return ((s.z<<16 + s.w) ^ s.y) + s.x
}

func (s *stream) below(n int) int { return int(s.next() % uint32(n)) }
