package gpu

import (
	"context"
	"errors"
	"maps"
	"testing"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/rig/fake"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// shortLived is madeUp with tables that last for one block, and are built beside the search.
var shortLived = func() *kernels.Spec {
	kernel := madeUpKernel("beside")
	kernel.BackgroundPart = 1
	return &kernels.Spec{
		Rules:    work.Rules{Epochs: fake.Epochs{Length: 1, Last: 9}},
		Datasets: &kernels.Datasets{Builders: []kernels.GPUKernel{kernel}, Item: madeUp.Datasets.Item},
	}
}()

func tableOf(t *testing.T, card *Card, spec *kernels.Spec) *table {
	t.Helper()
	made, err := card.NewTable(spec, cacheless.Layout(), 0, backends.Options{})
	closeAtEnd(t, made, err)
	return made.(*table)
}

func TestAShortLivedTableIsVerifiedOnlyByARepair(t *testing.T) {
	entries := make(map[string]bool)
	d := &fakeDriver{total: roomy, onLaunch: func(_ int, launch Launch) { entries[launch.Entry] = true }}
	built := tableOf(t, d.card(t), shortLived)
	if finish(t, built, cacheless); !maps.Equal(entries, map[string]bool{"fill": true}) {
		t.Errorf("the build ran %v", entries)
	}
	stored(built, 12345)[3]++
	if wrong, err := built.Repair(t.Context(), cacheless, ignore); wrong != 1 || err != nil {
		t.Errorf("repaired %d items, with error %v", wrong, err)
	}

	built.Clear()
	d.afterFill = func(_ uint32, items []uint32) { clear(items) }
	if err := built.Build(t.Context(), cacheless, backends.Foreground, ignore); backends.Cure(err) != CureUnstable {
		t.Errorf("with every item wrong, got %v", err)
	}
}

func TestOnlyABackgroundBuildThatAsksRunsBesideTheSearch(t *testing.T) {
	const units = 3
	for name, test := range map[string]struct {
		spec               *kernels.Spec
		priorities, beside bool
	}{
		"asked":         {shortLived, true, true},
		"not asked":     {madeUp, true, false},
		"no priorities": {shortLived, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			d, beside := &fakeDriver{total: roomy}, test.beside
			card := d.card(t)
			card.Traits.Units, card.Traits.Priorities = units, test.priorities
			built := tableOf(t, card, test.spec)
			d.onLaunch = func(stream int, launch Launch) {
				want := blocksFor(built.kernel, launch.Job[3])
				if beside {
					want = units
				}
				if (stream == UrgentStream) != beside || launch.Blocks != want || launch.Job[4] != uint32(want) {
					t.Errorf("a launch has %d blocks, and is told of %d, on stream %d", launch.Blocks, launch.Job[4], stream)
				}
			}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if err := built.Build(ctx, cacheless, backends.Background, func(float64) { cancel() }); !errors.Is(err, context.Canceled) {
				t.Fatalf("got %v", err)
			}
			beside = false // The lanes now wait for the rest.
			if finish(t, built, cacheless); d.filled != int(cacheless.Items) {
				t.Errorf("filled %d items of %d", d.filled, cacheless.Items)
			}
		})
	}
}
