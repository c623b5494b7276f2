// Package shavite is the proof of work of Inkcoin: SHAvite-3-512 of an 80-byte
// header, twice.
package shavite

import (
	"encoding/hex"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// SHAvite3 is Inkcoin's algorithm.
var SHAvite3 = &kernels.Spec{
	Name:    "shavite3",
	Aliases: []string{"shavite", "inkcoin"},
	Rules: work.Rules{
		Family:         work.Blocks,
		Dialects:       []work.Dialect{work.StratumV1},
		Factor:         1,
		DisputedFactor: true,
		CoinbaseHash:   work.DoubleSHA256,
		BlockTemplates: true,
		Addresses: []work.AddressFormat{
			{Coin: "Inkcoin", Checksum: work.DoubleSHA256, Keys: []byte{0, 111}, Scripts: []byte{5, 196}}, // from its src/base58.h
		},
	},
	Define:    define,
	NonceBits: 32,
	Known:     inkcoinGenesis,
	CPU:       cpuKernels(),
	GPU:       gpuKernels,
}

// inkcoinGenesis returns Inkcoin's first block.
func inkcoinGenesis() kernels.KnownAnswer {
	header, _ := hex.DecodeString("70000000" +
		"0000000000000000000000000000000000000000000000000000000000000000" +
		"2e77fd7cfcdc8c4eed77802d76558b200452b0db05abaf89bbfa18ff8dfbb1ee" +
		"d4620853" + "ffff0f1e" + "00000000")
	hash, _ := hex.DecodeString("000003dd806aea9af78f8d80bd4e89af70a1c7db1a455558a085a7885cba59de")
	return kernels.KnownAnswer{Message: header, Nonce: 12423643, Hash: work.Hash(hash)}
}
