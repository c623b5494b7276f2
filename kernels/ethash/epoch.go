package ethash

import (
	"context"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/dag"
	"github.com/lodeminer/lode/work"
)

const blocksPerSeed = 30000

// epochsOf returns epochs that each last for the given number of seeds.
func epochsOf(seeds int, lookalike string) dag.Epochs {
	return dag.Epochs{Length: blocksPerSeed * uint64(seeds), Last: dag.MaxEpoch, SeedStep: seeds, Lookalike: lookalike}
}

func layout(epoch work.Epoch) kernels.Layout {
	return dag.Layout(dag.CacheRows(epoch.Number), dag.Items(1<<30, epoch.Number))
}

func load(ctx context.Context, epoch work.Epoch) (*kernels.Dataset, error) {
	return dag.NewDataset(ctx, epoch, layout(epoch))
}

// toyDataset returns a dataset whose sizes are too small to be any epoch's.
func toyDataset(seed work.Seed, cacheBytes, tableBytes uint32) *kernels.Dataset {
	// A cache this small fails only if it is cancelled.
	dataset, _ := dag.NewDataset(context.Background(), work.Epoch{Seed: seed}, dag.Layout(cacheBytes/itemBytes, tableBytes/itemBytes))
	return dataset
}
