package keccak

import (
	"encoding/binary"

	"github.com/lodeminer/lode/internal/algo/keccakf"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

const (
	nonceLane = 9 // the nonce is its high half
	topLane   = 3 // its high half is the top of the hash
)

// define returns Keccak-256 of an 80-byte header with a nonce in it. This is
// Keccak as it entered the SHA-3 contest: SHA3-256 pads differently.
func define(header []byte, _ *kernels.Dataset, nonce uint64) (work.Hash, []byte) {
	state := absorb(header, uint32(nonce))
	state.Permute()

	var digest [32]byte
	for i, lane := range state[:4] {
		binary.LittleEndian.PutUint64(digest[8*i:], lane)
	}
	return work.LittleEndianHash(digest), nil
}

// absorb returns the state that a header gives. It fits in one 136-byte block.
func absorb(header []byte, nonce uint32) keccakf.State {
	var state keccakf.State
	for i := range nonceLane {
		state[i] = binary.LittleEndian.Uint64(header[8*i:])
	}
	state[nonceLane] = uint64(binary.LittleEndian.Uint32(header[8*nonceLane:])) | uint64(nonce)<<32
	state[10] = 1       // the padding's first bit
	state[16] = 1 << 63 // and its last
	return state
}

// precompute takes nonce 0 through the linear steps of the first round. A search
// then only xors in each nonce's own part.
func precompute(header []byte) lanes {
	state := absorb(header, 0)
	state.Theta()
	state.RhoPi()
	return state
}
