// Package deti mines DETI coins: 55 bytes that start with "DETI coin 2 ", end
// with their only newline, and have a SHA-1 digest that starts with aad20250.
//
// To make that a matter of meeting a target, a coin's hash is its digest with
// the signature xored away. A true coin's hash then starts with 32 zero bits,
// and the zeros after those are its value.
package deti

import (
	"encoding/hex"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// DETI is the coin of 2025, from the University of Aveiro's course on
// high-performance architectures.
var DETI = &kernels.Spec{
	Name:      "deti",
	Rules:     work.Rules{Family: work.Coins, Dialects: []work.Dialect{work.DETIStratum}, Minted: true},
	Define:    define,
	NonceBits: 32,
	Known:     publishedCoin,
	CPU:       cpuKernels(),
	GPU:       gpuKernels,
	Bulk:      bulkKernel,
}

// publishedCoin returns a coin from the vault at github.com/tito-04/AAD, as the
// answer to a template that differs from it in every byte of the nonce.
func publishedCoin() kernels.KnownAnswer {
	const (
		coin  = "DETI coin 2 F)]wIO ]@q2FtM1K)g4(HaQws2qZ>)(L_^=.H8Z^tb\n"
		nonce = 0x9e3779b9
	)
	template := withNonce([coinSize]byte([]byte(coin)), nonce)
	hash, _ := hex.DecodeString("00000000d5e5a18f8f9f5bf7212a4d65f0ec625b" + "000000000000000000000000")
	return kernels.KnownAnswer{Message: template[:], Nonce: nonce, Hash: work.Hash(hash)}
}
