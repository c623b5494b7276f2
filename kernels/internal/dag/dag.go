// Package dag builds the caches and datasets of Ethash, ProgPoW and Octopus, which
// differ only in their sizes and in how many parents an item has.
//
// An epoch's seed grows into a cache of some megabytes. Each item of the dataset
// is a hash of rows of that cache, its parents, each chosen by the ones before.
package dag

import (
	"math/big"
	"sync"

	"github.com/lodeminer/lode/work"
)

const (
	// MaxEpoch is the largest size: its cache is 528 MiB and Ethash's dataset 33 GiB.
	MaxEpoch = 4096
	// ItemsPerPage makes the unit in which a dataset's size is a prime.
	ItemsPerPage = 2
)

// Seeds is the chain of seeds, each the hash of the one before, as far as any
// algorithm goes. It is made once, so that a bad seed costs only a look through it.
var Seeds = sync.OnceValue(func() []work.Seed {
	chain := make([]work.Seed, 2*MaxEpoch+1)
	for i := 1; i < len(chain); i++ {
		chain[i] = Keccak256(chain[i-1][:])
	}
	return chain
})

// CacheRows returns the size of an epoch's cache.
func CacheRows(epoch int) uint32 { return PrimeAtMost(1<<18 + epoch<<11) }

// Items returns the size of an epoch's dataset, if epoch 0's is just under firstBytes.
func Items(firstBytes uint64, epoch int) uint32 {
	return ItemsPerPage * PrimeAtMost(int(firstBytes/itemBytes/ItemsPerPage)+epoch<<16)
}

// PrimeAtMost returns the largest prime that is not over n.
func PrimeAtMost(n int) uint32 {
	for !big.NewInt(int64(n)).ProbablyPrime(0) { // exact below 2^64
		n--
	}
	return uint32(n)
}
