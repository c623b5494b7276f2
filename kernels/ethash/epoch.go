package ethash

import (
	"context"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/dag"
	"github.com/lodeminer/lode/work"
)

const blocksPerSeed = 30000

// epochsOf returns epochs that each last for so many seeds.
func epochsOf(seeds int) dag.Epochs {
	return dag.Epochs{Length: blocksPerSeed * uint64(seeds), Last: dag.MaxEpoch, SeedStep: seeds}
}

func load(ctx context.Context, epoch work.Epoch) (*kernels.Dataset, error) {
	cache, err := dag.NewCache(ctx, epoch.Seed, dag.CacheRows(epoch.Number))
	if err != nil {
		return nil, err
	}
	return &kernels.Dataset{Epoch: epoch, Cache: cache, Items: datasetItems(epoch.Number)}, nil
}

// toyDataset returns a dataset whose sizes are too small to be any epoch's.
func toyDataset(seed work.Seed, cacheBytes, tableBytes uint32) *kernels.Dataset {
	cache, _ := dag.NewCache(context.Background(), seed, cacheBytes/itemBytes) // it fails only if cancelled
	return &kernels.Dataset{Epoch: work.Epoch{Seed: seed}, Cache: cache, Items: tableBytes / itemBytes}
}

func datasetItems(epoch int) uint32 { return dag.Items(1<<30, epoch) }

func datasetBytes(epoch int) uint64 { return itemBytes * uint64(datasetItems(epoch)) }
