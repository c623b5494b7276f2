// Package octopus is Octopus, which is Ethash with a polynomial in front.
//
// A header chooses 1,024 points, and each aligned run of 32 nonces makes one
// polynomial of 1,024 coefficients. A nonce takes that polynomial's values at 32 of
// the points. The values seed a mix, and steer it through 32 pages of the dataset.
package octopus

import (
	"encoding/hex"
	"sync"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/ethash"
	"github.com/lodeminer/lode/kernels/internal/dag"
	"github.com/lodeminer/lode/work"
)

const headerSize = 32

// Octopus is Conflux's proof of work.
var Octopus = &kernels.Spec{
	Name:    "octopus",
	Aliases: []string{"cfx", "conflux"},
	Rules: work.Rules{
		Family:             work.Headers,
		Dialects:           []work.Dialect{work.ConfluxStratum},
		Factor:             1,
		DifficultyInHashes: true,
		HeaderSize:         headerSize,
		Epochs:             epochs,
		NeedsHeight:        true,
	},
	Define:      define,
	NonceBits:   64,
	BenchHeight: 164_500_000,
	Known:       known,
	// The items are Ethash's, so its kernels build them.
	Datasets: &kernels.Datasets{Layout: layout, Load: load, Item: dag.Definition(parents), Builders: ethash.Ethash.GPU},
	CPU:      cpuKernels(),
	GPU:      gpuKernels(),
}

// known is a hash with a cache of 1 KiB and a dataset of 33 KiB. Conflux publishes no
// vector so small: the hash is what the definition gives, and the tests hold the
// definition to Conflux's own blocks.
var known = sync.OnceValue(func() kernels.KnownAnswer {
	header, _ := hex.DecodeString("4d99d0b41c7eb0dd1a801c35aae2df28ae6b53bc7743f0818a34b6ec97f5b4ae")
	hash, _ := hex.DecodeString("710e8206ea7a98c06e35c840a7e7847d663bac19295d64b19572a22320084a10")
	return kernels.KnownAnswer{Message: header, Dataset: toyDataset(16, 131), Nonce: 0x23_3333_3333, Hash: work.Hash(hash)}
})
