package rig

import (
	"context"
	"sync"

	"github.com/lodeminer/lode/internal/host/await"
)

// PrepareNext has each open device of a benchmark build the next epoch's table beside its
// search, as it would while mining. It returns once each has done so or has found that it cannot.
func (r *Rig) PrepareNext(ctx context.Context) {
	var preparing sync.WaitGroup
	for _, d := range r.lineup.Load().duties {
		if c := d.current(); c.store != nil {
			preparing.Go(func() {
				ctx, cancel := await.Either(c.open, ctx)
				defer cancel()
				c.store.Prepare(ctx)
			})
		}
	}
	preparing.Wait()
}

// Stopwatch returns a function that gives each device's mean rate since this call,
// in the order of the plan. A device that is not open now has none.
func (r *Rig) Stopwatch() (rates func() []float64) {
	var watches []func() float64
	for _, d := range r.lineup.Load().duties {
		watch := func() float64 { return 0 }
		if searcher := d.current().searcher; searcher != nil {
			watch = searcher.Stopwatch()
		}
		watches = append(watches, watch)
	}
	return func() (rates []float64) {
		for _, watch := range watches {
			rates = append(rates, watch())
		}
		return rates
	}
}
