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

func (v *variant) layout(epoch work.Epoch) kernels.Layout {
	size := epoch.Number
	if v.quadrupledFrom > 0 && size >= v.quadrupledFrom {
		size *= 4
	}
	return dag.Layout(dag.CacheRows(size), dag.Items(v.firstDatasetBytes, size))
}

func (v *variant) load(ctx context.Context, epoch work.Epoch) (*kernels.Dataset, error) {
	return v.newDataset(ctx, epoch, v.layout(epoch), tableWords)
}

// newDataset returns a dataset whose Head holds the first headWords words of the table.
func (v *variant) newDataset(ctx context.Context, epoch work.Epoch, layout kernels.Layout, headWords int) (*kernels.Dataset, error) {
	dataset, err := dag.NewDataset(ctx, epoch, layout)
	if err != nil {
		return nil, err
	}
	dataset.Head = make([]uint32, headWords)
	dag.Plain.Fill(dataset, v.parents, 0, dag.ItemsOf(dataset.Head))
	return dataset, nil
}
