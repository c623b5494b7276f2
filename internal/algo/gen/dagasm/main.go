// Dagasm writes the amd64 assembly of kernels/internal/dag: Keccak-f on one state
// and on eight, and the walk through memory that makes items and Ethash's hashes.
package main

import "github.com/lodeminer/lode/internal/algo/gen/asm"

//go:generate go run . -pkg dag -out ../../../../kernels/internal/dag/simd_amd64.s -stubs ../../../../kernels/internal/dag/simd_amd64.go

func main() {
	nextRowBMI()
	permuteAVX512()
	permuteAVX2()
	for _, vectors := range []isa{avx512, avx2} {
		walk{name: "mixParents", isa: vectors, words: 16}.emit()
		walk{name: "mixPages", isa: vectors, words: 32}.emit()
	}
	asm.Generate()
}
