package kerneltest

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/lodeminer/lode/internal/testenv"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// Supported returns those of an algorithm's CPU kernels that this processor can run.
func Supported(spec *kernels.Spec) []kernels.CPUKernel {
	return slices.DeleteFunc(slices.Clone(spec.CPU), func(kernel kernels.CPUKernel) bool { return !kernel.Supported })
}

// WholeTable returns all the items of a dataset, as a kernel fills them in.
func WholeTable(kernel kernels.CPUKernel, dataset *kernels.Dataset) []uint32 {
	table := make([]uint32, dataset.ItemWords*dataset.Items)
	kernel.Fill(dataset, 0, table)
	return table
}

// Item checks that the definition and every kernel give a vector's item, in little-endian words.
func Item(t *testing.T, id string, spec *kernels.Spec, dataset *kernels.Dataset, index uint32, want []byte) {
	t.Helper()
	ways := map[string]func(*kernels.Dataset, uint32, []uint32){"the definition": spec.Datasets.Item}
	for _, kernel := range Supported(spec) {
		ways[kernel.Name] = kernel.Fill
	}
	for name, compute := range ways {
		words := make([]uint32, dataset.ItemWords)
		compute(dataset, index, words)
		if got, _ := binary.Append(nil, binary.LittleEndian, words); !bytes.Equal(got, want) {
			t.Errorf("%s: %s gives %x, want %x", id, name, got, want)
		}
	}
}

// A SealScan is the part of a vector that lists every solution in a range of nonces.
type SealScan struct {
	Start  testenv.Hex
	Count  uint64
	Nonces []testenv.Hex
}

// Check has each of some kernels search the range, with no table.
func (s SealScan) Check(t *testing.T, id string, puzzle kernels.Puzzle, list []kernels.CPUKernel) {
	t.Helper()
	nonces := work.Range{Start: binary.BigEndian.Uint64(s.Start), Count: s.Count}
	var want []uint64
	for _, nonce := range s.Nonces {
		want = append(want, binary.BigEndian.Uint64(nonce))
	}
	for _, kernel := range list {
		scanner := kernel.New()
		scanner.Load(puzzle, nil)
		found := scanner.Scan(nonces.Start&^(kernel.Group-1), (s.Count/kernel.Group+2)*kernel.Group, nil)
		if found = slices.DeleteFunc(found, func(n uint64) bool { return !nonces.Contains(n) }); !slices.Equal(found, want) {
			t.Errorf("%s: %s finds %#x, want %#x", id, kernel.Name, found, want)
		}
	}
}
