package ethash

import (
	"encoding/hex"
	"runtime"
	"strings"
	"testing"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/dag"
	"github.com/lodeminer/lode/kernels/internal/kerneltest"
	"github.com/lodeminer/lode/work"
)

func TestKnownAnswer(t *testing.T) {
	answer := Ethash.Known()
	if hash, _ := Ethash.Define(answer.Message, answer.Dataset, answer.Nonce); hash != answer.Hash {
		t.Errorf("hash = %v, want %v", hash, answer.Hash)
	}
	if Ethash.Known().Dataset != answer.Dataset {
		t.Error("the known answer's dataset moved, so a device would build it again")
	}
}

func TestEthereumsFirstBlock(t *testing.T) {
	dataset := firstEpoch(t)
	header, _ := hex.DecodeString("85913a3057ea8bec78cd916871ca73802e77724e014dda65add3405d02240eb7")
	hash, mixHash := Ethash.Define(header, dataset, 0x539bd4979fef1ec4)
	if want := "969b900de27b6ac6a67742365dd65f55a0526c41fd18e1b16f1a1215c2e66f59"; hex.EncodeToString(mixHash) != want {
		t.Errorf("mix hash = %x, want %s", mixHash, want)
	}
	if want := "000000002bc095dd4de049873e6302c3f14a7f2e5b5a1f60cdf1f1798164d610"; hash.String() != want {
		t.Errorf("hash = %v, want %s", hash, want)
	}
}

func TestEpochInvertsSeed(t *testing.T) {
	for _, spec := range []*kernels.Spec{Ethash, Etchash} {
		for _, want := range []int{0, 1, 195, 857, dag.MaxEpoch} {
			height, err := spec.Rules.Epochs.Start(want)
			if err != nil {
				t.Fatal(err)
			}
			first, _ := spec.Rules.Epochs.At(height)
			if got, err := spec.Rules.Epochs.OfSeed(first.Seed); got != first || got.Number != want || err != nil {
				t.Errorf("%s: epoch = %d, %v; want %d", spec.Name, got.Number, err, want)
			}
		}
		for _, epoch := range []int{-1, dag.MaxEpoch + 1, 1 << 30} {
			if _, err := spec.Rules.Epochs.Start(epoch); err == nil {
				t.Errorf("%s has a start for epoch %d", spec.Name, epoch)
			}
		}
	}
}

func TestBadSeedsAreRefusedCheaply(t *testing.T) {
	nearMiss := dag.Seeds()[7]
	nearMiss[31] ^= 1
	for name, test := range map[string]struct {
		spec *kernels.Spec
		seed work.Seed
		says string
	}{
		"unknown":                {Ethash, nearMiss, "up to 4096"},
		"past ethash's largest":  {Ethash, dag.Seeds()[dag.MaxEpoch+1], "up to 4096"},
		"past etchash's largest": {Etchash, dag.Keccak256(dag.Seeds()[2*dag.MaxEpoch][:]), "up to 4096"},
		"odd under etchash":      {Etchash, dag.Seeds()[391], "ethash, at epoch 391"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := test.spec.Rules.Epochs.OfSeed(test.seed)
		runtime.ReadMemStats(&after)
		if err == nil || !strings.Contains(err.Error(), test.says) {
			t.Errorf("%s: error = %v, want one that says %q", name, err, test.says)
		}
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 64<<10 {
			t.Errorf("%s: allocated %d bytes", name, allocated)
		}
	}
}

func TestGPUJob(t *testing.T) { kerneltest.Job[dag.GPUJob](t, Ethash) }
