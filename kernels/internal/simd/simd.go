// Package simd makes CPU kernels of the searches that internal/algo/gen/vector writes.
package simd

import (
	"math/bits"

	"github.com/lodeminer/lode/kernels"
)

// maxRun bounds the nonces of one call, since the runtime cannot preempt assembly.
const maxRun = 1 << 13

// A Search hashes nonces from first on, a pass of up to 64 at a time, until it
// reaches end or a pass has hashes whose top is at or under limit. It returns
// the first nonce it has not hashed, which may lie beyond end. Bit i of hits is
// set if nonce next-1-i meets the limit.
type Search[Inputs any] func(in *Inputs, limit uint32, first, end uint64) (next, hits uint64)

// Kernel returns the kernel that runs search on what prepare makes of a message.
func Kernel[Inputs any](name string, supported bool, prepare func(message []byte) Inputs, search Search[Inputs]) kernels.CPUKernel {
	return kernels.CPUKernel{
		Name:      name,
		Supported: supported,
		Group:     1,
		New:       func() kernels.Scanner { return &scanner[Inputs]{prepare: prepare, search: search} },
	}
}

type scanner[Inputs any] struct {
	prepare func(message []byte) Inputs
	search  Search[Inputs]
	in      Inputs
	limit   uint32
}

func (s *scanner[Inputs]) Load(puzzle kernels.Puzzle, _ []uint32) {
	s.in, s.limit = s.prepare(puzzle.Message), puzzle.Limit
}

func (s *scanner[Inputs]) Scan(first, count uint64, found []uint64) []uint64 {
	for next, end := first, first+count; next < end; {
		var hits uint64
		next, hits = s.search(&s.in, s.limit, next, min(next+maxRun, end))
		for hits != 0 {
			back := bits.Len64(hits)
			hits &^= 1 << (back - 1)
			if nonce := next - uint64(back); nonce < end {
				found = append(found, nonce)
			}
		}
	}
	return found
}
