package cpu

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/device/batch"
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
	lanes  []backends.Lane
	table  *table // may be nil or unfinished
}

func (e *engine) Kernel() string         { return e.kernel.Name }
func (e *engine) Lanes() []backends.Lane { return e.lanes }

func (e *engine) Use(next backends.Table) {
	e.table, _ = next.(*table)
	for _, l := range e.lanes {
		// The lane's scanner points into the old table, and its batches were sized for that.
		*l.(*lane) = *newLane(e)
	}
}

func (*engine) HashBulk([]uint32, int) ([]uint32, error) {
	return nil, fmt.Errorf("the CPU has no bulk kernels: %w", errors.ErrUnsupported)
}

func (e *engine) Close() error {
	e.Use(nil)
	return nil
}

// A lane is one thread.
type lane struct {
	engine  *engine
	scanner kernels.Scanner
	sizer   batch.Sizer
	// lastSearch is how long the lane's last search took.
	lastSearch time.Duration

	// These say what the scanner has loaded.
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

// helpBuild gives the build of the engine's table, if one is running, as much
// time as the lane's last search took. The build thus keeps within --threads, and
// cannot starve the search.
func (l *lane) helpBuild(ctx context.Context) {
	if t := l.engine.table; t != nil && !l.hasTable {
		until := time.Now().Add(min(l.lastSearch, 2*batchTime))
		t.help(func() bool { return ctx.Err() == nil && time.Now().Before(until) })
	}
}

// load gives the scanner a puzzle, and the table once that is whole.
func (l *lane) load(puzzle kernels.Puzzle) error {
	t := l.engine.table
	words := t.wholeWords()
	if puzzle.Limit == l.puzzle.Limit && puzzle.Dataset == l.puzzle.Dataset &&
		bytes.Equal(puzzle.Message, l.puzzle.Message) && l.hasTable == (words != nil) {
		return nil
	}
	if d := puzzle.Dataset; words != nil && (d == nil || d.Epoch != t.epoch || d.Layout() != t.layout) {
		return errors.New("asked to search a dataset that the table does not hold")
	}
	l.scanner.Load(puzzle, words)
	l.puzzle, l.hasTable = puzzle, words != nil
	return nil
}
