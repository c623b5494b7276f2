// Package progpow is KawPow and four other variants of ProgPoW.
//
// ProgPoW is Ethash with a random program between the reads of the dataset. A hash
// runs the program on 16 lanes of registers, 64 times. The program changes every
// few blocks, a period, so a card has to compile a kernel for each.
package progpow

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"sync"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/dag"
	"github.com/lodeminer/lode/work"
)

// headerSize is the length of a header hash. A message is that hash and the height, in 8 bytes LE.
const headerSize = 32

var (
	// KawPow is Ravencoin's proof of work, which Neurai, Neoxa and Quai use unchanged.
	KawPow = kawpow.spec("rvn", "ravencoin", "xna", "neurai", "neox", "neoxa", "quai")
	// FiroPoW is Firo's.
	FiroPoW = firopow.spec("firo")
	// EvrProgPow is Evrmore's.
	EvrProgPow = evrprogpow.spec("evr", "evrmore")
	// MeowPow is Meowcoin's.
	MeowPow = meowpow.spec("mewc", "meowcoin")
	// ProgPowZ is Zano's.
	ProgPowZ = progpowz.spec("zano", "progpow_zano", "progpow-zano")
)

func (v *variant) spec(aliases ...string) *kernels.Spec {
	return &kernels.Spec{
		Name:      v.name,
		Aliases:   aliases,
		Rules:     v.rules(),
		Define:    v.define,
		NonceBits: 64,
		Known:     sync.OnceValue(v.known),
		Datasets:  &kernels.Datasets{Layout: v.layout, Load: v.load, Item: dag.Definition(v.parents), Builders: v.builders()},
		CPU:       v.cpuKernels(),
		GPU:       v.gpuKernels(),
	}
}

func (v *variant) rules() work.Rules {
	rules := work.Rules{
		Family:             work.Headers,
		Dialects:           []work.Dialect{work.KawPowStratum},
		Factor:             v.factor,
		DifficultyInHashes: true,
		HeaderSize:         headerSize,
		JoinHeight:         binary.LittleEndian.AppendUint64,
		Epochs:             v.epochs(),
		NeedsHeight:        true,
		PeriodLength:       v.periodLength,
		Relatives:          v.relatives,
	}
	if v.ethProxy {
		rules.Dialects = append(rules.Dialects, work.ProgPoWProxy)
	} else {
		rules.ExplicitDialects = []work.Dialect{work.ProgPoWProxy}
	}
	return rules
}

// known is the hash of a zero header hash at height 0, with a cache of 1 KiB and a
// dataset of 63 KiB. No coin publishes a vector so small: knownHash is what the
// definition gives, and the tests hold that to each coin's own vectors.
func (v *variant) known() kernels.KnownAnswer {
	const rows, items = 16, 503 * dag.ItemsPerPage
	// With all of the dataset in Head, the host checks hundreds of hashes in no time.
	// A cache this small fails only if it is cancelled.
	dataset, _ := v.newDataset(context.Background(), work.Epoch{}, dag.Layout(rows, items), items*itemWords)
	hash, _ := hex.DecodeString(v.knownHash)
	return kernels.KnownAnswer{Message: messageAt(0), Dataset: dataset, Hash: work.Hash(hash)}
}

// messageAt returns a message with a zero header hash.
func messageAt(height uint64) []byte {
	return binary.LittleEndian.AppendUint64(make([]byte, headerSize), height)
}
