package octopus

import (
	"context"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/dag"
	"github.com/lodeminer/lode/work"
)

// epochs last about a week each. The last ends at height 2,148,007,935, and its
// dataset is 68 GiB.
var epochs = dag.Epochs{Length: 1 << 19, Last: dag.MaxEpoch, SeedStep: 1}

func layout(epoch work.Epoch) kernels.Layout {
	rows, pages := dag.PrimeAtMost(1<<18+epoch.Number<<10), dag.PrimeAtMost(1<<24+epoch.Number<<16)
	return dag.Layout(rows, pages*itemsPerPage)
}

func load(ctx context.Context, epoch work.Epoch) (*kernels.Dataset, error) {
	return dag.NewDataset(ctx, epoch, layout(epoch))
}

// toyDataset returns a dataset whose sizes are too small to be any epoch's.
func toyDataset(rows, pages uint32) *kernels.Dataset {
	// A cache this small fails only if it is cancelled.
	dataset, _ := dag.NewDataset(context.Background(), work.Epoch{}, dag.Layout(rows, pages*itemsPerPage))
	return dataset
}
