package sha256d

import (
	"testing"

	"github.com/lodeminer/lode/kernels/internal/kerneltest"
	"github.com/lodeminer/lode/work"
)

func TestKnownAnswer(t *testing.T) { kerneltest.Known(t, SHA256d) }

func TestVectors(t *testing.T) { kerneltest.Vectors(t, SHA256d, "sha256d", nil) }

func TestCPU(t *testing.T) { kerneltest.CPU(t, SHA256d) }

func BenchmarkCPU(b *testing.B) {
	kerneltest.Benchmark(b, SHA256d, "stdlib", func(header []byte) { work.DoubleSHA256(header) })
}

func TestGPUJob(t *testing.T) { kerneltest.Job[gpuJob](t, SHA256d) }
