// Package keccak is the proof of work of Maxcoin, SmartCash and Creativecoin:
// Keccak-256 of an 80-byte header, once.
package keccak

import (
	"crypto/sha256"
	"encoding/hex"

	"golang.org/x/crypto/sha3"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// Keccak is Maxcoin's algorithm, which hashes the coinbase only once.
var Keccak = newSpec("keccak", []string{"maxcoin", "max"}, work.Rules{
	Lookalike:    "keccakc",
	Factor:       128,
	LargerFactor: 256,
	CoinbaseHash: sha256.Sum256,
	Addresses: []work.AddressFormat{ // from Maxcoin's src/base58.h
		{Coin: "Maxcoin", Checksum: sum256, Keys: []byte{110, 127}, Scripts: []byte{112, 130}},
	},
})

// KeccakC is Creativecoin's algorithm: the same hash, under other pool rules.
var KeccakC = newSpec("keccakc", nil, work.Rules{
	Lookalike:    "keccak",
	Factor:       256,
	CoinbaseHash: work.DoubleSHA256,
	Addresses: []work.AddressFormat{ // from Creativecoin's src/chainparams.cpp
		{Coin: "Creativecoin", Checksum: work.DoubleSHA256, Keys: []byte{28, 87, 111}, Scripts: []byte{5, 35, 196, 95}, StatesKind: true},
	},
})

// newSpec adds the rules that the two algorithms have in common.
func newSpec(name string, aliases []string, rules work.Rules) *kernels.Spec {
	rules.Family, rules.Dialects = work.Blocks, []work.Dialect{work.StratumV1}
	rules.DisputedFactor, rules.BlockTemplates = true, true
	return &kernels.Spec{
		Name:      name,
		Aliases:   aliases,
		Rules:     rules,
		Define:    define,
		NonceBits: 32,
		Known:     maxcoinGenesis,
		CPU:       cpuKernels(),
		GPU:       gpuKernels,
	}
}

// sum256 is Keccak-256 of any data.
func sum256(data []byte) [32]byte {
	hasher := sha3.NewLegacyKeccak256()
	hasher.Write(data)
	return [32]byte(hasher.Sum(nil))
}

// maxcoinGenesis returns Maxcoin's first block.
func maxcoinGenesis() kernels.KnownAnswer {
	header, _ := hex.DecodeString("70000000" +
		"0000000000000000000000000000000000000000000000000000000000000000" +
		"f36ae45560247c5c7fe195e47128af943405cc987ddc18c388a473c2463bccf8" +
		"7843e652" + "ffff001e" + "00000000")
	hash, _ := hex.DecodeString("0000002d0f86558a6e737a3a351043ee73906fe077692dfaa3c9328aaca21964")
	return kernels.KnownAnswer{Message: header, Nonce: 11548217, Hash: work.Hash(hash)}
}
