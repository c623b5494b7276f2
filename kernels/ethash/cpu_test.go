package ethash

import (
	"math"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/backends/cpu"
	"github.com/lodeminer/lode/internal/rig/selftest/enginetest"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/dag"
	"github.com/lodeminer/lode/kernels/internal/kerneltest"
	"github.com/lodeminer/lode/work"
)

func TestKernelsConform(t *testing.T) {
	devices, err := cpu.Backend.Devices()
	if err != nil {
		t.Fatal(err)
	}
	spec := *Ethash
	if hurried() {
		spec.CPU = kerneltest.Supported(Ethash)[:1]
	}
	t.Run("full", func(t *testing.T) { enginetest.Run(t, &spec, devices[0]) })
	for _, name := range devices[0].Kernels(&spec) {
		t.Run("light/"+name, func(t *testing.T) {
			engine := enginetest.Open(t, &spec, devices[0], backends.Options{Kernel: name, Threads: 2})
			engine.Use(nil)
			enginetest.RunEngine(t, &spec, engine)
		})
	}
}

func datasetItem(dataset *kernels.Dataset, index uint32) (words item) {
	Ethash.Datasets.Item(dataset, index, words[:])
	return words
}

// checkFinds holds a kernel to all of a hash's top 32 bits.
func checkFinds(t *testing.T, kernel kernels.CPUKernel, header []byte, dataset *kernels.Dataset, table []uint32, nonce uint64, hash work.Hash) {
	t.Helper()
	scanner := kernel.New()
	for _, limit := range []uint32{hash.Top(), max(hash.Top(), 1) - 1} {
		scanner.Load(kernels.Puzzle{Message: header, Dataset: dataset, Limit: limit}, table)
		if found := slices.Contains(scanner.Scan(nonce&^(kernel.Group-1), kernel.Group, nil), nonce); found != (limit == hash.Top()) {
			t.Errorf("%s, with %d words of table: nonce %#x, hash %v, limit %#08x: found = %v", kernel.Name, len(table), nonce, hash, limit, found)
		}
	}
}

func TestAwkwardSizes(t *testing.T) {
	header := known().Message
	for _, size := range []struct{ rows, pages uint32 }{{1, 1}, {3, 2}, {16, 64}, {251, 67}, {100, 195}} {
		dataset := toyDataset(dag.Seeds()[1], size.rows*itemBytes, size.pages*itemsPerPage*itemBytes)
		for _, kernel := range kerneltest.Supported(Ethash) {
			table := kerneltest.WholeTable(kernel, dataset)
			for i, got := range dag.ItemsOf(table) {
				if got != datasetItem(dataset, uint32(i)) {
					t.Fatalf("%s, %+v: item %d is wrong", kernel.Name, size, i)
				}
			}
			for _, nonce := range []uint64{0, 1<<32 + 13, math.MaxUint64} {
				hash, _ := define(header, dataset, nonce)
				checkFinds(t, kernel, header, dataset, table, nonce, hash)
				checkFinds(t, kernel, header, dataset, nil, nonce, hash)
			}
		}
	}
}

// The backend's first scans are short, and leave the later places in a batch untried.
func TestLongScan(t *testing.T) {
	const first, count = 1<<32 - 128, 256
	answer := known()
	puzzle := kernels.Puzzle{Message: answer.Message, Dataset: answer.Dataset, Limit: math.MaxUint32 / 2}
	table := kerneltest.WholeTable(plainKernel, answer.Dataset)
	scan := func(kernel kernels.CPUKernel, table []uint32) []uint64 {
		scanner := kernel.New()
		scanner.Load(puzzle, table)
		return scanner.Scan(first, count, nil)
	}
	want := scan(plainKernel, nil)
	for _, kernel := range kerneltest.Supported(Ethash) {
		if full, light := scan(kernel, table), scan(kernel, nil); !slices.Equal(full, want) || !slices.Equal(light, want) {
			t.Errorf("%s finds %#x with the table and %#x without, want %#x", kernel.Name, full, light, want)
		}
	}
}

func TestKernelsDoNotAllocate(t *testing.T) {
	answer := known()
	puzzle := kernels.Puzzle{Message: answer.Message, Dataset: answer.Dataset, Limit: math.MaxUint32}
	for _, kernel := range kerneltest.Supported(Ethash) {
		scanner, found := kernel.New(), make([]uint64, 0, kernel.Group)
		table := make([]uint32, itemWords*answer.Dataset.Items)
		allocations := testing.AllocsPerRun(3, func() {
			kernel.Fill(answer.Dataset, 0, table)
			for _, table := range [][]uint32{table, nil} {
				scanner.Load(puzzle, table)
				scanner.Scan(0, kernel.Group, found)
			}
		})
		if allocations > 0 {
			t.Errorf("%s allocates %v times", kernel.Name, allocations)
		}
	}
}

// hurried reports whether this run leaves out slow cases.
func hurried() bool {
	build, ok := debug.ReadBuildInfo()
	return testing.Short() || ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
