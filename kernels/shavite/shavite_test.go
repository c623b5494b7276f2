package shavite

import (
	"crypto/sha3"
	"testing"

	"github.com/lodeminer/lode/kernels/internal/kerneltest"
)

func TestKnownAnswer(t *testing.T) { kerneltest.Known(t, SHAvite3) }

func TestVectors(t *testing.T) {
	kerneltest.Vectors(t, SHAvite3, "shavite", map[string]func([]byte) []byte{
		"shavite512": func(message []byte) []byte {
			digest := sum(message)
			return digest[:]
		},
	})
}

func TestCPU(t *testing.T) { kerneltest.CPU(t, SHAvite3) }

func BenchmarkCPU(b *testing.B) {
	kerneltest.Benchmark(b, SHAvite3, "sha3", func(header []byte) { sha3.Sum256(header) })
}

func TestGPUJob(t *testing.T) { kerneltest.Job[gpuJob](t, SHAvite3) }
