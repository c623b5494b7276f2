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
		Name:      "fake",
		Rules:     work.Rules{Family: work.Blocks, Factor: 1, CoinbaseHash: work.DoubleSHA256},
		Define:    define,
		NonceBits: 32,
		Known:     func() kernels.KnownAnswer { return known(nil) },
	}
}

// DatasetSpec returns one of Ethash's family, whose hash depends on the epoch.
func DatasetSpec() *kernels.Spec {
	return &kernels.Spec{
		Name:      "fakehard",
		Rules:     work.Rules{Family: work.Seals, Factor: 1, EpochLength: 30_000, Epoch: epochOf, Seed: seedOf},
		Define:    define,
		NonceBits: 64,
		Known:     func() kernels.KnownAnswer { return known(&kernels.Dataset{Epoch: -1}) },
		Datasets: &kernels.Datasets{
			Load: func(_ context.Context, seed work.Seed) (*kernels.Dataset, error) {
				epoch, err := epochOf(seed)
				return &kernels.Dataset{Seed: seed, Epoch: epoch, Items: uint32(epoch+1) << 20}, err
			},
			Bytes: func(epoch int) uint64 { return uint64(epoch+1) * 64 << 20 },
		},
	}
}

func epochOf(seed work.Seed) (int, error) {
	if seed != (work.Seed{seed[0]}) || seed[0] > LastEpoch {
		return 0, fmt.Errorf("unknown seed %x", seed)
	}
	return int(seed[0]), nil
}

func seedOf(epoch int) (work.Seed, error) {
	if epoch < 0 || epoch > LastEpoch {
		return work.Seed{}, fmt.Errorf("unknown epoch %d", epoch)
	}
	return work.Seed{byte(epoch)}, nil
}

func define(message []byte, dataset *kernels.Dataset, nonce uint64) (hash work.Hash, _ []byte) {
	x := uint64(crc32.ChecksumIEEE(message))<<32 + nonce
	if dataset != nil {
		x += uint64(dataset.Epoch) << 56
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
