package gpu

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/device/spare"
	"github.com/lodeminer/lode/kernels"
)

func ignore(float64) {}

// load loads datasets in turn, and checks every item of each.
func load(t *testing.T, e *engine, datasets ...*kernels.Dataset) {
	t.Helper()
	for _, dataset := range datasets {
		if err := errors.Join(e.Load(t.Context(), dataset, ignore), search(t, e, dataset)); err != nil {
			t.Fatal(err)
		}
		for index := range dataset.Items {
			if got := *stored(e, index); got != madeUp.Datasets.Item(dataset, index) {
				t.Fatalf("epoch %d: item %d is %v", dataset.Epoch.Number, index, got)
			}
		}
	}
}

// stored returns an item of the loaded dataset, in the card's memory.
func stored(e *engine, index uint32) *kernels.Item {
	part := e.driver.(*fakeDriver).buffers[e.loaded.parts[index/e.loaded.partItems]]
	return (*kernels.Item)(part[index%e.loaded.partItems*itemWords:])
}

// want fails unless so many whole datasets have been built, and so many are held.
func (d *fakeDriver) want(t *testing.T, built, held int) {
	t.Helper()
	if d.filled>>15 != built || int(d.used()>>21) != held {
		t.Errorf("built %d datasets and holds %d, want %d and %d", d.filled>>15, d.used()>>21, built, held)
	}
}

func TestAlternatingEpochsAreBuiltOnce(t *testing.T) {
	d, a, b, tiny := &fakeDriver{total: roomy}, epoch(1), epoch(2), epoch(0)
	tiny.Items = 512
	e, _ := d.open(t, backends.Options{})
	load(t, e, tiny, a, tiny, b, a, b, a)
	d.want(t, 2, 2)
	load(t, e, epoch(3), a)
	d.want(t, 3, 2)
}

func TestTheSpareGivesWay(t *testing.T) {
	for name, d := range map[string]*fakeDriver{
		"to the headroom":      {total: headroom + 3<<20},
		"to another program":   {total: roomy, taken: roomy - 3<<20},
		"to a refusal":         {total: roomy, taken: roomy - 3<<20, hidesFree: true},
		"to the card's total":  {total: 3 << 20, hidesFree: true, spills: true},
		"rather than to spill": {total: roomy, taken: roomy - 3<<20, spills: true},
	} {
		t.Run(name, func(t *testing.T) {
			e, _ := d.open(t, backends.Options{})
			load(t, e, epoch(1), epoch(2))
			if err := e.Prepare(t.Context(), epoch(3)); err != nil {
				t.Error(err)
			}
			d.want(t, 2, 1)
		})
	}
}

func TestASpareExpiresAndAPreparedDatasetDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, a, b, c := &fakeDriver{total: roomy}, epoch(1), epoch(2), epoch(3)
		e, _ := d.open(t, backends.Options{})
		load(t, e, a, b)
		time.Sleep(spare.Lifetime - time.Second)
		load(t, e, a)
		time.Sleep(spare.Lifetime - time.Second)
		d.want(t, 2, 2)
		time.Sleep(2 * time.Second)
		d.want(t, 2, 1)

		load(t, e, b)
		for _, next := range []*kernels.Dataset{a, c} { // the spare itself, and then another
			if err := e.Prepare(t.Context(), next); err != nil {
				t.Fatal(err)
			}
			time.Sleep(time.Hour)
		}
		d.want(t, 4, 2)
		load(t, e, c)
		d.want(t, 4, 2)
	})
}

func TestEpochsThatAlternateFasterThanABuildAreFinished(t *testing.T) {
	d, datasets := &fakeDriver{total: roomy}, []*kernels.Dataset{epoch(1), epoch(2)}
	e, _ := d.open(t, backends.Options{})
	for turn := 0; e.loaded.whole() == nil; turn++ {
		ctx, cancel := context.WithCancel(t.Context())
		err := e.Load(ctx, datasets[turn%2], func(float64) { cancel() })
		if cancel(); turn == 1000 || (err == nil) != (search(t, e, datasets[turn%2]) == nil) {
			t.Fatalf("turn %d: Load returned %v, and a search the opposite", turn, err)
		}
	}
	load(t, e, datasets...)
	d.want(t, 2, 2)
}

func TestAReplacedEpochsCacheIsNotPinned(t *testing.T) {
	d, old := &fakeDriver{total: roomy}, epoch(1)
	e, _ := d.open(t, backends.Options{})
	load(t, e, old)
	cache := weak.Make(&old.Cache[0])
	if err := e.Load(t.Context(), epoch(2), ignore); err != nil {
		t.Fatal(err)
	}
	if runtime.GC(); cache.Value() != nil {
		t.Error("the engine still refers to it")
	}
	d.want(t, 2, 2)
}

func TestABusyCardIsToldFromASmallOne(t *testing.T) {
	for name, test := range map[string]struct {
		driver *fakeDriver
		busy   bool
	}{
		"busy":                       {&fakeDriver{total: roomy, taken: roomy - 1<<20}, true},
		"busy, and would spill":      {&fakeDriver{total: roomy, taken: roomy - 1<<20, spills: true}, true},
		"busy, and does not say":     {&fakeDriver{total: roomy, taken: roomy - 1<<20, hidesFree: true}, true},
		"small":                      {&fakeDriver{total: 2 << 20, spills: true}, false},
		"small beside its own needs": {&fakeDriver{total: driverBytes + 1<<20, taken: driverBytes}, false},
	} {
		t.Run(name, func(t *testing.T) {
			e, _ := test.driver.open(t, backends.Options{})
			dataset := epoch(1)
			if err := e.CheckSize(dataset.Epoch.Number, dataset.Bytes()); errors.Is(err, backends.ErrUnfit) == test.busy {
				t.Errorf("by its size alone, got %v", err)
			}
			err := e.Load(t.Context(), dataset, ignore)
			if errors.Is(err, backends.ErrBusy) != test.busy || errors.Is(err, backends.ErrUnfit) == test.busy || backends.Cure(err) == "" {
				t.Errorf("got %v", err)
			}
			test.driver.want(t, 0, 0)
			if test.driver.taken = 0; test.busy {
				load(t, e, dataset)
			}
		})
	}
}

func TestADatasetNeedsRoomForItsCacheAndMustBeInReach(t *testing.T) {
	dataset := epoch(1)
	e, _ := (&fakeDriver{total: driverBytes + dataset.Bytes(), taken: driverBytes}).open(t, backends.Options{})
	if err := e.CheckSize(dataset.Epoch.Number, dataset.Bytes()); err != nil {
		t.Errorf("with room for the dataset alone, its size gives %v", err)
	}
	if err := e.Load(t.Context(), dataset, ignore); !errors.Is(err, backends.ErrUnfit) {
		t.Errorf("with no room for its cache, loading gives %v", err)
	}

	e, _ = (&fakeDriver{total: roomy}).open(t, backends.Options{})
	reach := MaxInputs * e.card.Traits.MaxBuffer
	if at, past := e.CheckSize(1, reach), e.CheckSize(1, reach+itemBytes); at != nil || !errors.Is(past, backends.ErrUnfit) {
		t.Errorf("the most that %d buffers hold gives %v, and an item more %v", MaxInputs, at, past)
	}
}

func TestABuildRepairsWhatTheCardCorrupts(t *testing.T) {
	sometimes := func(first uint32, items []uint32) {
		for i := range uint32(len(items)) / itemWords {
			if (first+i)%1000 == 7 {
				items[i*itemWords+15] ^= 1
			}
		}
	}
	fills, uploads := 0, 0
	for name, test := range map[string]struct {
		driver *fakeDriver
		logged string
	}{
		"nothing":          {&fakeDriver{}, ""},
		"at every fill":    {&fakeDriver{afterFill: sometimes}, "wrong_items=33"},
		"a whole launch":   {&fakeDriver{afterFill: func(_ uint32, items []uint32) { fills++; clearIf(fills == 1, items) }}, "wrong_items=512"},
		"a row of a cache": {&fakeDriver{afterUpload: func(cache []uint32) { uploads++; clearIf(uploads == 1, cache[80:96]) }}, "wrong_items=8"},
	} {
		t.Run(name, func(t *testing.T) {
			test.driver.total = roomy
			e, log := test.driver.open(t, backends.Options{Kernel: "first"})
			load(t, e, epoch(1))
			if !strings.Contains(log.String(), test.logged) || (log.Len() == 0) != (test.logged == "") {
				t.Errorf("the log: %s", log)
			}
			next := epoch(2)
			if err := e.Prepare(t.Context(), next); err != nil {
				t.Fatal(err)
			}
			load(t, e, next)
		})
	}
}

func clearIf(corrupt bool, words []uint32) {
	if corrupt {
		clear(words)
	}
}

func TestRepair(t *testing.T) {
	dataset := epoch(1)
	e, _ := (&fakeDriver{total: roomy}).open(t, backends.Options{})
	if wrong, err := e.Repair(t.Context(), ignore); wrong != 0 || err != nil {
		t.Errorf("with no dataset: %d, %v", wrong, err)
	}
	load(t, e, dataset)
	for _, index := range []uint32{0, e.loaded.partItems - 1, e.loaded.partItems, dataset.Items - 1} {
		stored(e, index)[3]++
	}
	var progress []float64
	wrong, err := e.Repair(t.Context(), func(done float64) { progress = append(progress, done) })
	if wrong != 4 || err != nil || !slices.IsSorted(progress) || progress[0] > 0.5 || progress[len(progress)-1] != 1 {
		t.Errorf("got %d and %v, with progress %v", wrong, err, progress)
	}
	load(t, e, dataset)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := e.Repair(ctx, func(float64) { cancel() }); !errors.Is(err, context.Canceled) || search(t, e, dataset) != nil {
		t.Errorf("a cancelled repair returned %v, or unloaded the dataset", err)
	}
}
