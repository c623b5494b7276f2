// Package quantus is Quantus's proof of work, QPoW.
//
// The hash is a Poseidon2 sponge over the Goldilocks field, of a header hash and a
// 64-byte nonce. A search runs two permutations for each nonce, which are mostly
// multiplies of 64-bit numbers, and needs no memory.
package quantus

import (
	"encoding/hex"
	"slices"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// Quantus is the algorithm.
var Quantus = &kernels.Spec{
	Name:    "quantus",
	Aliases: []string{"qpow", "qpow-poseidon2", "qtc"},
	Rules: work.Rules{
		Family:             work.LongNonces,
		Dialects:           []work.Dialect{work.QuantusStratum},
		Factor:             1,
		DifficultyInHashes: true,
		HeaderSize:         headerSize,
		Nonce:              nonceLayout,
	},
	Define:    define,
	NonceBits: stepBits,
	Known:     known,
	CPU:       []kernels.CPUKernel{plainKernel},
	GPU:       gpuKernels,
	// The kernels ignore rare carries: see gpu/field.h.
	FalseRate: 2e-6,
}

// known is a nonce on the line, with the hash that qp-poseidon gives it.
func known() kernels.KnownAnswer {
	head, _ := hex.DecodeString("000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f" +
		"0004ee4500000000000000000000000000000000000000000000000000000000")
	hash, _ := hex.DecodeString("000040191e7f3867ee96b1ed357c1dd53c92fe3ffef74b3f007a16aa99568007")
	return kernels.KnownAnswer{Message: slices.Concat(head, nonceLayout.Tail), Nonce: 135525, Hash: work.Hash(hash)}
}
