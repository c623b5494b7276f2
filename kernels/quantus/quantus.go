package quantus

import (
	"encoding/binary"
	"slices"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// A message is a header hash and a nonce, which the sponge takes as three blocks.
// The last block is the nonce's tail.
const (
	headerSize = 32
	blockSize  = 32
	blockWords = blockSize / 4
	tailAt     = 2 * blockSize
)

// A block is the words that the sponge takes at one time.
type block [blockWords]uint32

// padding is the block that ends every message.
var padding = block{1, 1}

// define returns the top half of the 512-bit hash, and the whole nonce. The other half
// takes one more permutation, and would matter only if the top half equalled the target's.
func define(message []byte, _ *kernels.Dataset, steps uint64) (work.Hash, []byte) {
	tail := blockAt(message, tailAt).along(steps)
	final := midstate(message).finish(tail)
	nonce, _ := binary.Append(slices.Clone(message[headerSize:tailAt]), binary.LittleEndian, tail) // A block has a fixed size.
	return final.squeeze(), nonce
}

// midstate returns the state after all but the last block of a message.
func midstate(message []byte) state {
	return state{}.absorb(blockAt(message, 0)).absorb(blockAt(message, blockSize))
}

func (s state) finish(tail block) state { return s.absorb(tail).absorb(padding) }

func (s state) absorb(words block) state {
	s.add(words)
	s.permute()
	return s
}

func (s *state) add(words block) {
	for i, word := range words {
		s[i] = s[i].plus(element(word))
	}
}

func (s state) squeeze() (half work.Hash) {
	for i, x := range s[:4] {
		binary.LittleEndian.PutUint64(half[8*i:], uint64(x))
	}
	return half
}

func blockAt(message []byte, offset int) (words block) {
	for i := range words {
		words[i] = binary.LittleEndian.Uint32(message[offset+4*i:])
	}
	return words
}
