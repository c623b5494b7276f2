// Package ethash is Ethash, and Etchash, which differs only in its epochs.
//
// An epoch's seed grows into a cache of some megabytes, and the cache into a
// dataset 64 times the size. A hash reads 64 pages of the dataset, each chosen
// by the ones before, so its speed is that of random reads from memory. With
// the cache alone a hash is some hundred times dearer, which is fine for a check.
package ethash

import (
	"encoding/hex"
	"sync"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/dag"
	"github.com/lodeminer/lode/work"
)

var (
	// Ethash is Ethereum's proof of work, which EthereumPoW and others kept.
	Ethash = newSpec("ethash", "etchash", 1, "eth", "ethw", "daggerhashimoto", "octa", "octaspace")
	// Etchash is Ethereum Classic's, whose epochs are twice as long (ECIP-1099).
	Etchash = newSpec("etchash", "ethash", 2, "etc")
)

func newSpec(name, lookalike string, seedsPerEpoch int, aliases ...string) *kernels.Spec {
	return &kernels.Spec{
		Name:    name,
		Aliases: aliases,
		Rules: work.Rules{
			Family:             work.Headers,
			Dialects:           []work.Dialect{work.NiceHash, work.EthProxy, work.EIP1571, work.EthashStratum},
			ExplicitDialects:   []work.Dialect{work.Getwork},
			Factor:             1,
			DifficultyInHashes: true,
			HeaderSize:         32,
			Epochs:             epochsOf(seedsPerEpoch, lookalike),
			Lookalike:          lookalike,
		},
		Define:    define,
		NonceBits: 64,
		Known:     known,
		Datasets:  &kernels.Datasets{Layout: layout, Load: load, Item: dag.Definition(parents), Builders: gpuKernels},
		CPU:       append(simdKernels(), plainKernel),
		GPU:       gpuKernels,
	}
}

// known is go-ethereum's test vector for a 1 KiB cache and a 32 KiB dataset.
var known = sync.OnceValue(func() kernels.KnownAnswer {
	header, _ := hex.DecodeString("c9149cc0386e689d789a1c2f3d5d169a61a6218ed30e74414dc736e442ef3d1f")
	hash, _ := hex.DecodeString("d3539235ee2e6f8db665c0a72169f55b7f6c605712330b778ec3944f0eb5a557")
	return kernels.KnownAnswer{
		Message: header,
		Dataset: toyDataset(work.Seed{}, 1<<10, 32<<10),
		Hash:    work.Hash(hash),
	}
})
