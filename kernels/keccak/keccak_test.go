package keccak

import (
	"crypto/sha3"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/lodeminer/lode/internal/algo/keccakf"
	"github.com/lodeminer/lode/kernels/internal/kerneltest"
)

func TestKnownAnswer(t *testing.T) {
	kerneltest.Known(t, Keccak)
	kerneltest.Known(t, KeccakC)
}

func TestVectors(t *testing.T) {
	kerneltest.Vectors(t, Keccak, "keccak", map[string]func([]byte) []byte{
		"keccak256": func(message []byte) []byte { return sponge(message, 32) },
		"keccak512": func(message []byte) []byte { return sponge(message, 64) },
	})
}

func TestCPU(t *testing.T) {
	t.Run("keccak", func(t *testing.T) { kerneltest.CPU(t, Keccak) })
	t.Run("keccakc", func(t *testing.T) { kerneltest.CPU(t, KeccakC) })
}

func BenchmarkCPU(b *testing.B) {
	kerneltest.Benchmark(b, Keccak, "sha3", func(header []byte) { sha3.Sum256(header) })
}

// sponge is Keccak for any length, on the permutation that the definition uses.
func sponge(message []byte, size int) (digest []byte) {
	rate := 200 - 2*size
	padded := slices.Concat(message, make([]byte, rate-len(message)%rate))
	padded[len(message)] = 0x01
	padded[len(padded)-1] |= 0x80

	var state keccakf.State
	for block := range slices.Chunk(padded, rate) {
		for i := range rate / 8 {
			state[i] ^= binary.LittleEndian.Uint64(block[8*i:])
		}
		state.Permute()
	}
	for _, lane := range state[:size/8] {
		digest = binary.LittleEndian.AppendUint64(digest, lane)
	}
	return digest
}

func TestGPUJob(t *testing.T) { kerneltest.Job[gpuJob](t, Keccak) }
