package autolykos2

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"golang.org/x/crypto/blake2b"

	"github.com/lodeminer/lode/internal/testenv"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/kerneltest"
	"github.com/lodeminer/lode/work"
)

type vector struct {
	ID, Kind string
	Height   uint64
	Entries  uint32

	Index uint32
	Data  testenv.Hex

	Message, Nonce  testenv.Hex
	FirstIndex      uint32      `json:"first_index"`
	FirstEntry      testenv.Hex `json:"first_entry"`
	Indices         []uint32
	Seed, Sum, Hash testenv.Hex
	Header, Target  testenv.Hex

	kerneltest.SealScan
}

func TestVectors(t *testing.T) {
	checks := map[string]func(vector, *testing.T, *kernels.Dataset){
		"size": vector.checkSize, "entry": vector.checkEntry, "seal": vector.checkSeal, "seal_scan": vector.checkScan,
	}
	for _, v := range testenv.Vectors[vector](t, "autolykos2") {
		t.Run(v.ID, func(t *testing.T) {
			if checks[v.Kind] == nil {
				t.Fatalf("unknown kind %q", v.Kind)
			}
			checks[v.Kind](v, t, datasetAt(t, v.Height))
		})
	}
}

func datasetAt(t testing.TB, height uint64) *kernels.Dataset {
	t.Helper()
	epoch, err := Autolykos2.Rules.EpochAt(height)
	if err != nil {
		t.Fatal(err)
	}
	dataset, err := Autolykos2.Datasets.Load(t.Context(), epoch)
	if err != nil {
		t.Fatal(err)
	}
	return dataset
}

func expectBytes(t *testing.T, stage string, got [32]byte, want []byte) {
	t.Helper()
	if padded := append(make([]byte, len(got)-len(want)), want...); !bytes.Equal(got[:], padded) {
		t.Fatalf("%s = %x, want %x", stage, got, padded)
	}
}

func (v vector) checkSize(t *testing.T, dataset *kernels.Dataset) {
	want := kernels.Layout{Items: v.Entries, ItemWords: itemWords}
	if stated := Autolykos2.Datasets.Layout(dataset.Epoch); stated != want || dataset.Layout() != want {
		t.Fatalf("the layout is stated as %v and loaded as %v, want %v", stated, dataset.Layout(), want)
	}
}

func (v vector) checkScan(t *testing.T, dataset *kernels.Dataset) {
	v.Check(t, v.ID, kernels.Puzzle{Message: v.Message, Dataset: dataset, Limit: work.Target(v.Target).Top()}, Autolykos2.CPU)
}

func (v vector) checkEntry(t *testing.T, dataset *kernels.Dataset) {
	var entry number
	Autolykos2.Datasets.Item(dataset, v.Index, entry[:])
	expectBytes(t, "entry", entry.bytes(), v.Data)
}

func (v vector) checkSeal(t *testing.T, dataset *kernels.Dataset) {
	v.checkSize(t, dataset)
	nonce, light := binary.BigEndian.Uint64(v.Nonce), table{dataset: dataset}
	if got := firstIndex(v.Message, nonce, v.Entries); got != v.FirstIndex {
		t.Fatalf("first index = %d, want %d", got, v.FirstIndex)
	}
	first := light.entry(v.FirstIndex)
	expectBytes(t, "first entry", first.bytes(), v.FirstEntry)
	expectBytes(t, "seed", seed(first, v.Message, nonce), v.Seed)
	list := indexes([32]byte(v.Seed), v.Entries)
	if !slices.Equal(list[:], v.Indices) {
		t.Fatalf("indexes = %d, want %d", list, v.Indices)
	}
	expectBytes(t, "sum", light.sum(list).bytes(), v.Sum)
	hash, _ := Autolykos2.Define(v.Message, dataset, nonce)
	expectBytes(t, "hash", hash, v.Hash)

	if v.Header != nil {
		const keyBytes = 33
		expectBytes(t, "message", blake2b.Sum256(v.Header[:len(v.Header)-keyBytes-nonceBytes]), v.Message)
		if !work.Target(v.Target).Accepts(hash) {
			t.Errorf("the block does not meet its target, %x", v.Target)
		}
	}
}
