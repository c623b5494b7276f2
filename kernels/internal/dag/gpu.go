package dag

import (
	"encoding/binary"
	"math"

	"github.com/lodeminer/lode/internal/algo/keccakf"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/gpujob"
)

// A GPUJob is struct Job in ethash.cu, which builds the datasets of both families.
type GPUJob struct {
	pages, cacheRows modulus
	roundConstants   [keccakf.Rounds][2]uint32
	parents, padding uint32
	header           [8]uint32
}

// A modulus comes with its reciprocal, since a card divides slowly.
type modulus struct{ value, reciprocal uint32 }

func newModulus(value uint32) modulus { return modulus{value, math.MaxUint32 / value} }

// GPUConstants returns the words of a [GPUJob]. To build a dataset, it needs no message.
func GPUConstants(puzzle kernels.Puzzle, parents int) []uint32 {
	job := GPUJob{
		pages:     newModulus(puzzle.Dataset.Items / ItemsPerPage),
		cacheRows: newModulus(uint32(len(puzzle.Dataset.Cache) / itemWords)),
		parents:   uint32(parents),
		padding:   0,
	}
	for round, constant := range keccakf.RoundConstants {
		job.roundConstants[round] = [2]uint32{uint32(constant), uint32(constant >> 32)}
	}
	for i := range len(puzzle.Message) / 4 {
		job.header[i] = binary.LittleEndian.Uint32(puzzle.Message[4*i:])
	}
	return gpujob.Words(&job)
}
