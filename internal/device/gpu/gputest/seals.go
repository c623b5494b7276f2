package gputest

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/rig/selftest"
	"github.com/lodeminer/lode/internal/rig/selftest/enginetest"
	"github.com/lodeminer/lode/internal/testenv"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

type sealVector struct {
	ID, Kind, Variant string
	Height            uint64
	Epoch             int
	Seed              testenv.Hex `json:"seed_hash"`
	Header            testenv.Hex `json:"header_hash"`
	Nonce             testenv.Hex
	Hash              testenv.Hex `json:"final_hash"`
	// Autolykos2's vectors have these names for the header and the hash.
	Message   testenv.Hex
	PlainHash testenv.Hex `json:"hash"`
}

// epoch returns the seal's epoch, or false if the seal is from before its chain took up the algorithm.
func (v sealVector) epoch(spec *kernels.Spec) (work.Epoch, bool) {
	if v.Seed == nil {
		epoch, err := spec.Rules.Epochs.At(v.Height)
		return epoch, err == nil
	}
	epoch, err := spec.Rules.Epochs.OfSeed(work.Seed(v.Seed))
	return epoch, err == nil && epoch.Number == v.Epoch
}

// sealsOf returns an algorithm's seals. A table takes seconds to build, so of ProgPoW's
// many it returns the latest epoch's, and every fourth if each block has its own table.
func sealsOf(t *testing.T, spec *kernels.Spec) []sealVector {
	if spec.Rules.PeriodLength == 0 {
		seals := slices.DeleteFunc(testenv.Vectors[sealVector](t, spec.Name), func(v sealVector) bool { return v.Kind != "seal" })
		if !spec.Rules.EpochIsHeight() {
			return seals
		}
		var some []sealVector
		for four := range slices.Chunk(seals, 4) {
			four[0].Header, four[0].Hash = four[0].Message, four[0].PlainHash
			some = append(some, four[0])
		}
		return some
	}
	seals := slices.DeleteFunc(testenv.Vectors[sealVector](t, "progpow"), func(v sealVector) bool { return v.Kind != "seal" || v.Variant != spec.Name })
	latest := slices.MaxFunc(seals, func(a, b sealVector) int { return a.Epoch - b.Epoch })
	return slices.DeleteFunc(seals, func(v sealVector) bool { return v.Epoch != latest.Epoch })
}

// testSeals builds real epochs' whole datasets, and finds their seals again.
func testSeals(t *testing.T, spec *kernels.Spec, device backends.Device) {
	engine := enginetest.Open(t, spec, device, backends.Options{})
	var dataset *kernels.Dataset
	var table backends.Table
	freeTable := func() {
		if table != nil {
			if err := table.Close(); err != nil {
				t.Error(err)
			}
		}
		table = nil
	}
	defer freeTable()
	for _, v := range sealsOf(t, spec) {
		epoch, ok := v.epoch(spec)
		if !ok {
			continue
		}
		if spec.Datasets.Layout(epoch).Bytes() > device.Info().Memory/2 {
			t.Logf("%s: too large for this card", v.ID)
			continue
		}
		if dataset == nil || dataset.Epoch != epoch {
			freeTable()
			var err error
			if dataset, err = spec.Datasets.Load(t.Context(), epoch); err == nil {
				table, err = selftest.BuildTable(t.Context(), device, spec, dataset, backends.Options{})
			}
			if err != nil {
				t.Fatal(err)
			}
			engine.Use(table)
		}

		// The hash's top is exactly this if it meets it and misses one less.
		nonce, top := binary.BigEndian.Uint64(v.Nonce), work.Hash(v.Hash).Top()
		finds := func(limit uint32) bool {
			puzzle := kernels.Puzzle{Message: spec.Rules.Message(v.Header, v.Height), Dataset: dataset, Limit: limit}
			found, err := selftest.SearchAll(t.Context(), engine.Lanes()[0], puzzle, work.Range{Start: nonce - 100, Count: 200})
			if err != nil {
				t.Fatal(err)
			}
			return slices.Contains(found, nonce)
		}
		if !finds(top) || top > 0 && finds(top-1) {
			t.Errorf("%s: the card gives another hash", v.ID)
		}
		t.Logf("%s: epoch %d, %d bytes", v.ID, epoch.Number, dataset.Layout().Bytes())
	}
	if dataset == nil {
		t.Error("there were no seals to find")
	}
}
