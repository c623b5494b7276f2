package simd

import (
	"time"

	"github.com/lodeminer/lode/kernels"
)

const (
	// retryEvery is how often the slower search gets a call: every few milliseconds.
	retryEvery = 32
	// maxRise bounds what one slow call adds to a cost, since the thread may
	// merely have been preempted.
	maxRise = 1.04
)

// Race is [Kernel] for two searches with the same results, when which is faster
// depends on the processor and on what else it is doing. Each thread times them
// as it goes.
func Race[Inputs any](name string, supported bool, prepare func(message []byte) Inputs, a, b Search[Inputs]) kernels.CPUKernel {
	kernel := Kernel(name, supported, prepare, a)
	kernel.New = func() kernels.Scanner {
		r := &race[Inputs]{searches: [2]Search[Inputs]{a, b}}
		return &scanner[Inputs]{prepare: prepare, search: r.search}
	}
	return kernel
}

type race[Inputs any] struct {
	searches [2]Search[Inputs]
	cost     [2]float64 // recent seconds for a nonce; zero until known
	calls    uint
}

func (r *race[Inputs]) search(in *Inputs, limit uint32, first, end uint64) (next, hits uint64) {
	chosen := 0
	if r.cost[1] < r.cost[0] {
		chosen = 1
	}
	if r.calls++; r.calls%retryEvery == 0 {
		chosen = 1 - chosen
	}
	start := time.Now()
	next, hits = r.searches[chosen](in, limit, first, end)
	cost := time.Since(start).Seconds() / float64(next-first)
	if known := r.cost[chosen]; known > 0 {
		cost = min(cost, known*maxRise)
	}
	r.cost[chosen] = cost
	return next, hits
}
