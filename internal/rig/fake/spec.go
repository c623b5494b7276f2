// Package fake has devices and algorithms for tests. A fake device really
// searches, at a set rate, and fails on request.
package fake

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// LastEpoch is the last that [DatasetSpec] knows.
const LastEpoch = 100

// Spec returns an algorithm of Bitcoin's family whose hash costs next to nothing.
func Spec() *kernels.Spec {
	return &kernels.Spec{
		Name: "fake",
		Rules: work.Rules{
			Family:         work.Blocks,
			Dialects:       []work.Dialect{work.StratumV1},
			Factor:         1,
			DisputedFactor: true,
			CoinbaseHash:   work.DoubleSHA256,
			BlockTemplates: true,
		},
		Define:    define,
		NonceBits: 32,
		Known:     func() kernels.KnownAnswer { return known(nil) },
	}
}

// DatasetSpec returns one of Ethash's family, whose hash depends on the epoch.
func DatasetSpec() *kernels.Spec {
	return &kernels.Spec{
		Name: "fakehard",
		Rules: work.Rules{
			Family:             work.Headers,
			Dialects:           []work.Dialect{work.NiceHash, work.EthProxy, work.EIP1571, work.EthashStratum},
			Factor:             1,
			DifficultyInHashes: true,
			HeaderSize:         32,
			Epochs:             Epochs{Length: 30_000, Last: LastEpoch},
		},
		Define:    define,
		NonceBits: 64,
		Known:     func() kernels.KnownAnswer { return known(&kernels.Dataset{Epoch: Epoch(-1)}) },
		Datasets: &kernels.Datasets{
			Layout: layout,
			Load: func(_ context.Context, epoch work.Epoch) (*kernels.Dataset, error) {
				return &kernels.Dataset{Epoch: epoch, Items: layout(epoch).Items, ItemWords: itemWords}, nil
			},
		},
	}
}

// TableBytes is the size of each table of [PerBlockSpec], up to a height of GrowsAt.
const (
	TableBytes = 1 << 30
	GrowsAt    = 1_000_000
)

// PerBlockSpec returns one like Autolykos2, whose table is new at every height and may be
// partial. The table doubles at GrowsAt.
func PerBlockSpec() *kernels.Spec {
	layout := func(epoch work.Epoch) kernels.Layout {
		return kernels.Layout{Items: uint32(1+epoch.Number/GrowsAt) * TableBytes / (4 * itemWords), ItemWords: itemWords}
	}
	spec := DatasetSpec()
	spec.Rules.Epochs, spec.Rules.NeedsHeight = Epochs{Length: 1, Last: 2*GrowsAt - 1}, true
	spec.Datasets = &kernels.Datasets{
		Layout: layout,
		Load: func(_ context.Context, epoch work.Epoch) (*kernels.Dataset, error) {
			return &kernels.Dataset{Epoch: epoch, Items: layout(epoch).Items, ItemWords: itemWords}, nil
		},
		Coverage: func(held, items uint32) float64 { return float64(held) / float64(items) },
	}
	return spec
}

const itemWords = 16

// layout gives epoch 0 a table of 64 MiB, and each later epoch 64 MiB more.
func layout(epoch work.Epoch) kernels.Layout {
	return kernels.Layout{Items: uint32(epoch.Number+1) << 20, ItemWords: itemWords, CacheBytes: 1 << 20}
}

// Epoch returns the epoch of [Epochs] that has a number.
func Epoch(number int) work.Epoch { return work.Epoch{Number: number, Seed: work.Seed{byte(number)}} }

// Epochs are [work.Epochs] of Length blocks each, numbered from 0 to Last.
type Epochs struct {
	Length uint64
	Last   int
}

// At implements [work.Epochs].
func (e Epochs) At(height uint64) (work.Epoch, error) {
	number := int(height / e.Length)
	_, err := e.Start(number)
	return Epoch(number), err
}

// OfSeed implements [work.Epochs].
func (e Epochs) OfSeed(seed work.Seed) (work.Epoch, error) {
	if epoch := Epoch(int(seed[0])); epoch.Seed == seed && epoch.Number <= e.Last {
		return epoch, nil
	}
	return work.Epoch{}, fmt.Errorf("unknown seed %x", seed)
}

// Next implements [work.Epochs].
func (e Epochs) Next(epoch work.Epoch) (work.Epoch, bool) {
	return Epoch(epoch.Number + 1), epoch.Number < e.Last
}

// Start implements [work.Epochs].
func (e Epochs) Start(number int) (uint64, error) {
	if number < 0 || number > e.Last {
		return 0, fmt.Errorf("unknown epoch %d", number)
	}
	return uint64(number) * e.Length, nil
}

func define(message []byte, dataset *kernels.Dataset, nonce uint64) (hash work.Hash, _ []byte) {
	x := uint64(crc32.ChecksumIEEE(message))<<32 + nonce
	if dataset != nil {
		x += uint64(dataset.Epoch.Number) << 56
	}
	for range 3 {
		x = (x ^ x>>32) * 0x9e3779b97f4a7c15
	}
	for i := 0; i < len(hash); i += 8 {
		binary.BigEndian.PutUint64(hash[i:], x)
	}
	return hash, nil
}

func known(dataset *kernels.Dataset) kernels.KnownAnswer {
	answer := kernels.KnownAnswer{Message: []byte("known"), Dataset: dataset, Nonce: 7}
	answer.Hash, _ = define(answer.Message, dataset, answer.Nonce)
	return answer
}
