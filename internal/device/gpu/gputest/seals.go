package gputest

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/miner/selftest"
	"github.com/lodeminer/lode/internal/miner/selftest/enginetest"
	"github.com/lodeminer/lode/internal/testenv"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

type sealVector struct {
	ID, Kind string
	Epoch    int
	Seed     testenv.Hex `json:"seed_hash"`
	Header   testenv.Hex `json:"header_hash"`
	Nonce    testenv.Hex
	Hash     testenv.Hex `json:"final_hash"`
}

// testSeals builds real epochs' whole datasets, and finds their seals again.
func testSeals(t *testing.T, spec *kernels.Spec, device backends.Device) {
	engine := enginetest.Open(t, spec, device, backends.Options{})
	var dataset *kernels.Dataset
	for _, v := range testenv.Vectors[sealVector](t, spec.Name) {
		if v.Kind != "seal" {
			continue
		}
		seed := work.Seed(v.Seed)
		if epoch, err := spec.Rules.Epoch(seed); err != nil || epoch != v.Epoch {
			continue // from before its chain took up this algorithm
		}
		if dataset == nil || dataset.Seed != seed {
			var err error
			if dataset, err = spec.Datasets.Load(t.Context(), seed); err != nil {
				t.Fatal(err)
			}
		}
		if dataset.Bytes() > device.Info().Memory/2 {
			t.Logf("%s: too large for this card", v.ID)
			continue
		}
		if err := engine.Load(t.Context(), dataset, func(float64) {}); err != nil {
			t.Fatal(err)
		}

		// The hash's top is exactly this if it meets it and misses one less.
		nonce, top := binary.BigEndian.Uint64(v.Nonce), work.Hash(v.Hash).Top()
		finds := func(limit uint32) bool {
			puzzle := kernels.Puzzle{Message: v.Header, Dataset: dataset, Limit: limit}
			found, err := selftest.SearchAll(t.Context(), engine.Lanes()[0], puzzle, work.Range{Start: nonce - 100, Count: 200})
			if err != nil {
				t.Fatal(err)
			}
			return slices.Contains(found, nonce)
		}
		if !finds(top) || top > 0 && finds(top-1) {
			t.Errorf("%s: the card gives another hash", v.ID)
		}
		t.Logf("%s: epoch %d, %d bytes", v.ID, v.Epoch, dataset.Bytes())
	}
	if dataset == nil {
		t.Error("there were no seals to find")
	}
}
