package ethash

import (
	"crypto/sha3"
	"testing"

	"github.com/lodeminer/lode/internal/host/memory"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/kerneltest"
	"github.com/lodeminer/lode/work"
)

func BenchmarkCache(b *testing.B) {
	for b.Loop() {
		firstEpoch(b)
	}
}

func BenchmarkVerify(b *testing.B) {
	dataset := firstEpoch(b)
	for nonce := uint64(0); b.Loop(); nonce++ {
		define(known().Message, dataset, nonce)
	}
}

// BenchmarkCPU times each kernel at epoch 0, beside Go's SHA-3 of 80 bytes.
func BenchmarkCPU(b *testing.B) {
	dataset := firstEpoch(b)
	table, free, err := memory.Map[uint32](itemWords * int(dataset.Items))
	if err != nil {
		b.Fatal(err)
	}
	defer free()
	kerneltest.Supported(Ethash)[0].Fill(dataset, 0, table)

	b.Run("sha3", func(b *testing.B) {
		header := make([]byte, 80)
		for b.Loop() {
			sha3.Sum256(header)
		}
		reportRate(b, 1)
	})
	for _, kernel := range kerneltest.Supported(Ethash) {
		b.Run(kernel.Name+"/full", func(b *testing.B) { benchmarkScan(b, kernel, dataset, table, 12*kernel.Group) })
		b.Run(kernel.Name+"/light", func(b *testing.B) { benchmarkScan(b, kernel, dataset, nil, kernel.Group) })
		b.Run(kernel.Name+"/fill", func(b *testing.B) {
			const chunk = 512
			for first := uint32(0); b.Loop(); first = (first + chunk) % (dataset.Items - chunk) {
				kernel.Fill(dataset, first, table[itemWords*first:][:itemWords*chunk])
			}
			b.ReportMetric(b.Elapsed().Seconds()*float64(dataset.Items)/float64(b.N*chunk), "s/dataset")
		})
	}
}

func benchmarkScan(b *testing.B, kernel kernels.CPUKernel, dataset *kernels.Dataset, table []uint32, count uint64) {
	scanner := kernel.New()
	scanner.Load(kernels.Puzzle{Message: known().Message, Dataset: dataset}, table)
	for first := uint64(0); b.Loop(); first += count {
		scanner.Scan(first, count, nil)
	}
	reportRate(b, count)
}

func reportRate(b *testing.B, hashesPerLoop uint64) {
	b.ReportMetric(float64(b.N)*float64(hashesPerLoop)/b.Elapsed().Seconds()/1e6, "MH/s")
}

func firstEpoch(tb testing.TB) *kernels.Dataset {
	tb.Helper()
	dataset, err := Ethash.Datasets.Load(tb.Context(), work.Epoch{})
	if err != nil {
		tb.Fatal(err)
	}
	return dataset
}
