package gpu

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

const roomy = 8 << 30

func search(t *testing.T, e *engine, dataset *kernels.Dataset) error {
	puzzle := kernels.Puzzle{Message: []byte("header"), Dataset: dataset}
	_, _, err := e.Lanes()[0].Search(t.Context(), puzzle, work.Range{Count: 10}, nil)
	return err
}

func logTo(text *bytes.Buffer) *slog.Logger { return slog.New(slog.NewTextHandler(text, nil)) }

func TestAKernelThatDoesNotLoadGivesWay(t *testing.T) {
	card := (&fakeDriver{total: roomy}).card(t)
	if e := open(t, card, backends.Options{}); e.Kernel() != "first" {
		t.Errorf("the kernel is %q", e.Kernel())
	}
	for _, name := range []string{"refused", "absent"} {
		if _, err := card.Open(madeUp, backends.Options{Kernel: name}); !errors.Is(err, backends.ErrUnfit) {
			t.Errorf("asking for %s gave %v", name, err)
		}
	}
}

func TestEnginesAndTablesShareAContextAndItsPrograms(t *testing.T) {
	d, dataset := &fakeDriver{total: roomy}, epoch(1)
	card := d.card(t)
	built := build(t, card, dataset)
	for _, name := range []string{"second", "first", "second"} {
		e := open(t, card, backends.Options{Kernel: name})
		e.Use(built)
		if err := search(t, e, dataset); err != nil || d.lastRun != name {
			t.Errorf("for %s, %s ran, with error %v", name, d.lastRun, err)
		}
	}
	if !slices.Equal(d.loads, []string{"first", "second"}) || d.contexts != 1 {
		t.Errorf("loaded %q into %d contexts", d.loads, d.contexts)
	}
}

func TestAnAbandonedContextIsNotJoined(t *testing.T) {
	d := &fakeDriver{total: roomy}
	card := d.card(t)
	hung := open(t, card, backends.Options{})
	card.Abandon()
	if fresh := open(t, card, backends.Options{}); fresh.sharedContext == hung.sharedContext || d.contexts != 2 {
		t.Errorf("there are %d contexts", d.contexts)
	}
}

func TestACardThatComputesNothingIsCaught(t *testing.T) {
	card, dataset := (&fakeDriver{total: roomy, dead: true}).card(t), epoch(1)
	if err := search(t, open(t, card, backends.Options{}), nil); err == nil {
		t.Error("a search passed")
	}
	err := newTable(t, card, dataset, backends.Options{}).Build(t.Context(), dataset, backends.Foreground, ignore)
	if err == nil || !strings.Contains(err.Error(), "overclocked") {
		t.Errorf("a wrong table gave %v", err)
	}
}

func TestOnlyTheLaunchInFlightIsStoppedWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := &fakeDriver{total: roomy}
		lane := open(t, d.card(t), backends.Options{}).Lanes()[0]
		// stopped searches for a job, ends a job during the launch, and reports whether that stopped it.
		stopped := func(job context.Context, end context.CancelFunc) (was bool) {
			d.onSearch = func(results []uint32) {
				end()
				synctest.Wait()
				was = results[enoughWord] == 0
			}
			if _, _, err := lane.Search(job, kernels.Puzzle{Message: []byte("header")}, work.Range{Count: 10}, nil); err != nil {
				t.Error(err)
			}
			return was
		}
		first, endFirst := context.WithCancel(t.Context())
		second, endSecond := context.WithCancel(t.Context())
		got := []bool{stopped(first, func() {}), stopped(second, endFirst), stopped(second, func() {}), stopped(second, endSecond), stopped(t.Context(), endSecond)}
		if want := []bool{false, false, false, true, false}; !slices.Equal(got, want) {
			t.Errorf("the launches were stopped: %v, want %v", got, want)
		}
	})
}

func TestALaunchAllocatesNothing(t *testing.T) {
	card, dataset := (&fakeDriver{total: roomy}).card(t), epoch(1)
	e := open(t, card, backends.Options{})
	e.Use(build(t, card, dataset))
	lane, puzzle := e.Lanes()[0], kernels.Puzzle{Message: []byte("header"), Dataset: dataset}
	if allocations := testing.AllocsPerRun(100, func() {
		if _, searched, err := lane.Search(t.Context(), puzzle, work.Range{Count: 10}, nil); searched != 10 {
			t.Errorf("searched %d nonces, with error %v", searched, err)
		}
	}); allocations > 0 {
		t.Errorf("a launch allocates %v times", allocations)
	}
}

func TestIntensityFixesTheLaunch(t *testing.T) {
	for intensity, want := range map[float64]uint64{1: 96, 10: 960, 10.5: 1440, 40: maxLaunch / 96 * 96} {
		e := open(t, (&fakeDriver{total: roomy}).card(t), backends.Options{Intensity: intensity})
		if got := e.Lanes()[0].Appetite(); got != want {
			t.Errorf("intensity %v gives %d nonces", intensity, got)
		}
	}
}

func TestHashBulkRefusesWhatItCannotDo(t *testing.T) {
	e := open(t, (&fakeDriver{total: roomy}).card(t), backends.Options{})
	if _, err := e.HashBulk(make([]uint32, 64), 1); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("with no bulk kernel: %v", err)
	}
	e.spec = &kernels.Spec{Bulk: &kernels.BulkKernel{DigestWords: func(count int) int { return count }}}
	for _, count := range []int{-1, 1} {
		if _, err := e.HashBulk(nil, count); err == nil {
			t.Errorf("hashed %d messages of no words", count)
		}
	}
}
