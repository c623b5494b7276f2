package enginetest

import (
	"math/big"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/rig/selftest"
	"github.com/lodeminer/lode/internal/testenv"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

type headerVector struct {
	ID, Kind             string
	Header, Hash, Target testenv.Hex
	Nonce, Start, Count  uint64
	Nonces               []uint64
}

// testHeaderVectors has a lane find real blocks' nonces, and every solution in
// the ranges that were scanned by other software.
func testHeaderVectors(t *testing.T, spec *kernels.Spec, lane backends.Lane) {
	for _, v := range testenv.Vectors[headerVector](t, vectorFile(t, spec)) {
		switch v.Kind {
		case "digest": // of a plain hash, which no kernel computes
		case "hash", "header":
			header := slices.Concat(v.Header[:76], make([]byte, 4))
			hash := work.LittleEndianHash([32]byte(v.Hash))
			justUnder := work.NewTarget(new(big.Int).Sub(new(big.Int).SetBytes(hash[:]), big.NewInt(1)))
			alone := work.Range{Start: v.Nonce, Count: 1}
			if got := shares(t, spec, lane, header, alone, work.Target(hash)); !slices.Equal(got, []uint64{v.Nonce}) {
				t.Errorf("%s: with its own hash as the target, got %#x", v.ID, got)
			}
			if got := shares(t, spec, lane, header, alone, justUnder); len(got) > 0 {
				t.Errorf("%s: passes a target that is one less than its hash", v.ID)
			}
		case "scan":
			target := work.Target(v.Target)
			puzzle := kernels.Puzzle{Message: v.Header, Limit: target.Top()}
			if err := selftest.Expect(t.Context(), lane, puzzle, work.Range{Start: v.Start, Count: v.Count}, v.Nonces); err != nil {
				t.Errorf("%s: %v", v.ID, err)
			}
		default:
			t.Errorf("%s: unknown kind %q", v.ID, v.Kind)
		}
	}
}

// vectorFile names the file of an algorithm: variants of a hash, whose names
// have a letter or digit more, share one.
func vectorFile(t *testing.T, spec *kernels.Spec) string {
	files, err := os.ReadDir(testenv.Path(t, "vectors"))
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		if name := strings.TrimSuffix(file.Name(), ".json"); strings.HasPrefix(spec.Name, name) {
			return name
		}
	}
	return spec.Name
}

// shares searches as the miner does: it keeps those of the lane's finds whose
// whole hash, by the definition, meets the target.
func shares(t *testing.T, spec *kernels.Spec, lane backends.Lane, message []byte, nonces work.Range, target work.Target) []uint64 {
	found, _, err := lane.Search(t.Context(), kernels.Puzzle{Message: message, Limit: target.Top()}, nonces, nil)
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(found, func(nonce uint64) bool {
		hash, _ := spec.Define(message, nil, nonce)
		return !target.Accepts(hash)
	})
}
