package autolykos2

import (
	"encoding/hex"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/lodeminer/lode/backends/cpu"
	"github.com/lodeminer/lode/internal/rig/selftest/enginetest"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

func TestErgosBlock1761792(t *testing.T) {
	message, _ := hex.DecodeString("d1bbf17a880f3946c48fef8dc9addc2d5780f11d93db23e71d3ce46f25be07c6")
	hash, _ := Autolykos2.Define(message, datasetAt(t, 1_761_792), 0xd947863366aa9fc8)
	if want := "000000000001389de6aaf045190fc5a0b345f02e67d68192d99b07b2b5dbeeca"; hash.String() != want {
		t.Errorf("hash = %v, want %s", hash, want)
	}
}

func TestTheKnownAnswerNeedsNoHead(t *testing.T) {
	known := Autolykos2.Known()
	bare := *known.Dataset
	bare.Head = nil
	if hash, _ := Autolykos2.Define(known.Message, &bare, known.Nonce); hash != known.Hash {
		t.Errorf("hash = %v, want %v", hash, known.Hash)
	}
}

func TestCPU(t *testing.T) {
	devices, err := cpu.Backend.Devices()
	if err != nil {
		t.Fatal(err)
	}
	enginetest.Run(t, Autolykos2, devices[0])
}

func TestComputingEntriesForASearchAllocatesNothing(t *testing.T) {
	scanner, found := plainKernel.New(), make([]uint64, 0, 2)
	puzzle := kernels.Puzzle{Message: make([]byte, messageBytes), Dataset: datasetAt(t, 0), Limit: math.MaxUint32}
	allocations := testing.AllocsPerRun(5, func() {
		scanner.Load(puzzle, nil)
		found = scanner.Scan(0, 2, found[:0])
	})
	if allocations > 0 || len(found) != 2 {
		t.Errorf("found %d nonces of 2, with %v allocations", len(found), allocations)
	}
}

func TestCoverageIsThePartOfTheHashesThatARealTableHolds(t *testing.T) {
	const held, hashes = 76 << 30 / 10 / (4 * itemWords), 200_000 // 7.6 GiB
	message := make([]byte, messageBytes)
	for _, height := range []int{1_996_800, 2_048_000} {
		entries, within := entriesAt(height), 0.0
		for nonce := range uint64(hashes) {
			rest := indexes(seed(number{}, message, nonce), entries)
			if max(firstIndex(message, nonce, entries), slices.Max(rest[:])) < held {
				within++
			}
		}
		if want := hashes * coverage(held, entries); math.Abs(within-want) > 3*math.Sqrt(want) {
			t.Errorf("at height %d the table holds %v hashes, and its coverage says %.0f", height, within, want)
		}
	}
}

func TestEpochsAreHeightsUpToTheLargest(t *testing.T) {
	epochs := Autolykos2.Rules.Epochs
	for _, height := range []uint64{0, 1_950_000, maxHeight} {
		epoch, err := epochs.At(height)
		start, startErr := epochs.Start(epoch.Number)
		if err != nil || startErr != nil || start != height || uint64(epoch.Number) != height {
			t.Errorf("height %d has epoch %d, which starts at %d: %v, %v", height, epoch.Number, start, err, startErr)
		}
		if next, ok := epochs.Next(epoch); ok != (height < maxHeight) || ok && next.Number != epoch.Number+1 {
			t.Errorf("after height %d comes %d, %v", height, next.Number, ok)
		}
	}
	for _, height := range []uint64{maxHeight + 1, 1<<32 + 5, math.MaxUint64} {
		if _, err := epochs.At(height); err == nil || !strings.Contains(err.Error(), "2147483647, the largest") {
			t.Errorf("height %d gives %v", height, err)
		}
	}
	if _, err := epochs.Start(-1); err == nil {
		t.Error("epoch -1 has a start")
	}
	if _, err := epochs.OfSeed(work.Seed{}); err == nil {
		t.Error("a seed has an epoch")
	}
}
