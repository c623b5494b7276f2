// Dagasm writes the amd64 assembly of kernels/internal/dag: Keccak-f on one state
// and on eight, and the walk through memory that makes items and Ethash's hashes.
package main

import (
	"github.com/lodeminer/lode/internal/algo/gen/asm"
	"github.com/lodeminer/lode/internal/algo/gen/keccakround"
	"github.com/lodeminer/lode/internal/algo/gen/vector"
)

//go:generate go run . -pkg dag -out ../../../../kernels/internal/dag/simd_amd64.s -stubs ../../../../kernels/internal/dag/simd_amd64.go

func main() {
	nextRow("nextRowBMI", keccakround.Plan{RoundsEach: 2, InRegisters: 5, SumAfter: []int{0, 1, 2, 3, 4}})
	permute("permuteAVX512", vector.AVX512, keccakround.Plan{RoundsEach: 2, InRegisters: 30, RowsAhead: 1, SumAfter: []int{4}})
	permute("permuteAVX2", vector.AVX2, keccakround.Plan{RoundsEach: 2, InRegisters: 10, SumAfter: []int{1, 2, 4}})
	for _, vectors := range []isa{avx512, avx2} {
		walk{name: "mixParents", isa: vectors, words: 16}.emit()
		walk{name: "mixPages", isa: vectors, words: 32}.emit()
	}
	asm.Generate()
}
