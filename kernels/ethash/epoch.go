package ethash

import (
	"context"
	"fmt"
	"slices"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/dag"
	"github.com/lodeminer/lode/work"
)

const (
	maxEpoch      = dag.MaxEpoch
	blocksPerSeed = 30000
)

// An epochRule says which seeds begin an epoch.
type epochRule struct {
	seedsPerEpoch int
}

func (c epochRule) epoch(seed work.Seed) (int, error) {
	index := slices.Index(dag.Seeds(), seed)
	epoch := index / c.seedsPerEpoch
	switch {
	case index < 0 || epoch > maxEpoch:
		return 0, fmt.Errorf("seed hash %x is not that of any epoch up to %d, the largest", seed, maxEpoch)
	case index%c.seedsPerEpoch != 0:
		return 0, fmt.Errorf("seed hash %x is not one of etchash's: the pool may be mining ethash, at epoch %d", seed, index)
	}
	return epoch, nil
}

func (c epochRule) seed(epoch int) (work.Seed, error) {
	if epoch < 0 || epoch > maxEpoch {
		return work.Seed{}, fmt.Errorf("epoch %d is not between 0 and %d, the largest", epoch, maxEpoch)
	}
	return dag.Seeds()[epoch*c.seedsPerEpoch], nil
}

func (c epochRule) load(ctx context.Context, seed work.Seed) (*kernels.Dataset, error) {
	epoch, err := c.epoch(seed)
	if err != nil {
		return nil, err
	}
	cache, err := dag.NewCache(ctx, seed, dag.CacheRows(epoch))
	if err != nil {
		return nil, err
	}
	return &kernels.Dataset{Seed: seed, Epoch: epoch, Cache: cache, Items: datasetItems(epoch)}, nil
}

// toyDataset returns a dataset whose sizes are too small to be any epoch's.
func toyDataset(seed work.Seed, cacheBytes, tableBytes uint32) *kernels.Dataset {
	cache, _ := dag.NewCache(context.Background(), seed, cacheBytes/itemBytes) // it fails only if cancelled
	return &kernels.Dataset{Seed: seed, Cache: cache, Items: tableBytes / itemBytes}
}

func datasetItems(epoch int) uint32 { return dag.Items(1<<30, epoch) }

func datasetBytes(epoch int) uint64 { return itemBytes * uint64(datasetItems(epoch)) }
