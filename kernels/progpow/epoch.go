package progpow

import (
	"context"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/dag"
	"github.com/lodeminer/lode/work"
)

func (v *variant) epochs() dag.Epochs {
	epochs := dag.Epochs{Length: v.epochLength, Last: dag.MaxEpoch, SeedStep: 1, PinnedFrom: v.pinnedFrom, PinnedTo: v.pinnedEpoch}
	if v.quadrupledFrom > 0 {
		epochs.Last /= 4
	}
	return epochs
}

// sizes returns those of an epoch's cache and dataset.
func (v *variant) sizes(epoch int) (rows, items uint32) {
	if v.quadrupledFrom > 0 && epoch >= v.quadrupledFrom {
		epoch *= 4
	}
	return dag.CacheRows(epoch), dag.Items(v.firstDatasetBytes, epoch)
}

func (v *variant) datasetBytes(epoch int) uint64 {
	_, items := v.sizes(epoch)
	return 4 * itemWords * uint64(items)
}

func (v *variant) load(ctx context.Context, epoch work.Epoch) (*kernels.Dataset, error) {
	rows, items := v.sizes(epoch.Number)
	cache, err := dag.NewCache(ctx, epoch.Seed, rows)
	if err != nil {
		return nil, err
	}
	return &kernels.Dataset{Epoch: epoch, Cache: cache, Items: items, Head: v.head(cache, tableWords/itemWords)}, nil
}

// head returns the first items of a dataset.
func (v *variant) head(cache []item, count int) []item {
	items := make([]item, count)
	dag.Plain.Fill(cache, v.parents, 0, items)
	return items
}

func (v *variant) item(dataset *kernels.Dataset, index uint32) item {
	return dag.Item(dataset.Cache, v.parents, index)
}
