// Ethashasm writes the amd64 assembly of kernels/ethash: Keccak-f on one state
// and on eight, and the walk through memory that makes both items and hashes.
package main

import "github.com/lodeminer/lode/internal/algo/gen/asm"

//go:generate go run . -pkg ethash -out ../../../../kernels/ethash/simd_amd64.s -stubs ../../../../kernels/ethash/simd_amd64.go

func main() {
	nextRowBMI()
	permuteAVX512()
	permuteAVX2()
	for _, vectors := range []isa{avx512, avx2} {
		walk{name: "mixParents", isa: vectors, words: 16, steps: 256}.emit()
		walk{name: "mixPages", isa: vectors, words: 32, steps: 64}.emit()
	}
	asm.Generate()
}
