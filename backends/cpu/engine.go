package cpu

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/device/batch"
	"github.com/lodeminer/lode/internal/device/spare"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

const (
	// batchTime is long enough that many threads seldom wait for the manager's lock.
	batchTime = 5 * time.Millisecond
	// scansPerBatch is how often a batch looks for a new job, or stops at a find.
	scansPerBatch = 32
)

type engine struct {
	kernel kernels.CPUKernel
	mode   backends.CPUDataset
	log    *slog.Logger
	lanes  []backends.Lane

	available func() (uint64, error)
	dataset   *kernels.Dataset // the loaded one
	table     *table           // of the loaded dataset, whole or not; nil to do without
	prepared  *table           // of the one to come
	spare     spare.Slot[*table]
	// loaded has the table for other goroutines. It is nil without a dataset.
	loaded atomic.Pointer[loaded]
}

func (e *engine) Kernel() string         { return e.kernel.Name }
func (e *engine) Lanes() []backends.Lane { return e.lanes }

// A lane is one thread.
type lane struct {
	engine  *engine
	scanner kernels.Scanner
	sizer   batch.Sizer
	// lastSearch is how long the lane last searched, and so may build the table.
	lastSearch time.Duration

	// What the scanner has loaded.
	puzzle   kernels.Puzzle
	hasTable bool
}

func newLane(e *engine) *lane {
	return &lane{engine: e, scanner: e.kernel.New(), sizer: batch.NewSizer(batchTime, e.kernel.Group)}
}

func (l *lane) Appetite() uint64 { return l.sizer.Count() }

func (l *lane) Search(ctx context.Context, puzzle kernels.Puzzle, nonces work.Range, found []uint64) ([]uint64, uint64, error) {
	l.helpBuild(ctx)
	if err := l.load(puzzle); err != nil {
		return found, 0, err
	}
	group := l.engine.kernel.Group
	scanSize := max(l.sizer.Count()/scansPerBatch/group, 1) * group

	began := time.Now()
	rest, before := nonces, len(found)
	for rest.Count > 0 && len(found) == before && ctx.Err() == nil {
		// A scan takes whole groups, so a ragged range is widened and trimmed.
		lead := rest.Start % group
		var part work.Range
		part, rest = rest.Cut(scanSize - lead)
		found = l.scanner.Scan(part.Start-lead, (lead+part.Count+group-1)/group*group, found)
		inside := slices.DeleteFunc(found[before:], func(nonce uint64) bool { return !part.Contains(nonce) })
		found = found[:before+len(inside)]
	}
	searched := nonces.Count - rest.Count
	l.lastSearch = time.Since(began)
	l.sizer.Record(searched, l.lastSearch)
	return found, searched, nil
}

// load gives the scanner a puzzle, unless it has it already.
func (l *lane) load(puzzle kernels.Puzzle) error {
	if puzzle.Dataset != l.engine.dataset {
		return errors.New("asked to search a dataset that is not loaded")
	}
	table := l.engine.table.whole()
	if puzzle.Limit == l.puzzle.Limit && bytes.Equal(puzzle.Message, l.puzzle.Message) && l.hasTable == (table != nil) {
		return nil
	}
	if table != nil {
		l.engine.announceTable()
	}
	l.scanner.Load(puzzle, table)
	l.puzzle, l.hasTable = puzzle, table != nil
	return nil
}
