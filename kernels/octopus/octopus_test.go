package octopus

import (
	"context"
	"encoding/hex"
	"strings"
	"sync"
	"testing"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// firstEpoch is shared by the tests, since its cache takes seconds under the race detector.
var firstEpoch = sync.OnceValues(func() (*kernels.Dataset, error) { return load(context.Background(), work.Epoch{}) })

func datasetOf(tb testing.TB, epoch work.Epoch) *kernels.Dataset {
	tb.Helper()
	dataset, err := firstEpoch()
	if epoch.Number > 0 {
		dataset, err = Octopus.Datasets.Load(tb.Context(), epoch)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return dataset
}

func TestKnownAnswer(t *testing.T) {
	answer := Octopus.Known()
	if hash, _ := Octopus.Define(answer.Message, answer.Dataset, answer.Nonce); hash != answer.Hash {
		t.Errorf("hash = %v, want %v", hash, answer.Hash)
	}
}

// The hash is the one that Conflux's node gives at height 2.
func TestASealOfTheFirstEpoch(t *testing.T) {
	header, _ := hex.DecodeString("4d99d0b41c7eb0dd1a801c35aae2df28ae6b53bc7743f0818a34b6ec97f5b4ae")
	hash, _ := Octopus.Define(header, datasetOf(t, work.Epoch{}), 0x23_3333_3320)
	if want := "d45c965d3707e27a42995132637854234385cbf5626897259f1ee980554ddd5c"; hash.String() != want {
		t.Errorf("hash = %v, want %s", hash, want)
	}
}

func TestTheLargestHeight(t *testing.T) {
	const largest = 2_148_007_935
	epoch, err := Octopus.Rules.EpochAt(largest)
	if gibibytes := float64(layout(epoch).Bytes()) / (1 << 30); err != nil || gibibytes < 67.99 || gibibytes > 68 {
		t.Errorf("the dataset has %v GiB, with error %v", gibibytes, err)
	}
	for _, height := range []uint64{largest + 1, 1 << 32, 1 << 63} {
		if _, err := Octopus.Rules.EpochAt(height); err == nil || !strings.Contains(err.Error(), "the largest") {
			t.Errorf("height %d gave %v", height, err)
		}
	}
}
