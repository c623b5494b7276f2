package progpow

import (
	"context"
	"fmt"
	"slices"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/dag"
	"github.com/lodeminer/lode/work"
)

func (v *variant) maxEpoch() int {
	if v.quadrupledFrom > 0 {
		return dag.MaxEpoch / 4
	}
	return dag.MaxEpoch
}

func (v *variant) epoch(seed work.Seed) (int, error) {
	epoch := slices.Index(dag.Seeds()[:v.maxEpoch()+1], seed)
	if epoch < 0 {
		return 0, fmt.Errorf("seed hash %x is not that of any epoch up to %d, the largest", seed, v.maxEpoch())
	}
	return epoch, nil
}

func (v *variant) seed(epoch int) (work.Seed, error) {
	if epoch < 0 || epoch > v.maxEpoch() {
		return work.Seed{}, fmt.Errorf("epoch %d is not between 0 and %d, the largest", epoch, v.maxEpoch())
	}
	return dag.Seeds()[epoch], nil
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

func (v *variant) load(ctx context.Context, seed work.Seed) (*kernels.Dataset, error) {
	epoch, err := v.epoch(seed)
	if err != nil {
		return nil, err
	}
	rows, items := v.sizes(epoch)
	cache, err := dag.NewCache(ctx, seed, rows)
	if err != nil {
		return nil, err
	}
	return &kernels.Dataset{Seed: seed, Epoch: epoch, Cache: cache, Items: items, Head: v.head(cache, tableWords/itemWords)}, nil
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
