package gpu

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/kernels"
)

// partial is madeUp with hashes that read 8 items, so a table needs 56% of them.
var partial = &kernels.Spec{GPU: madeUpKernels, Datasets: &kernels.Datasets{
	Builders: madeUpKernels,
	Item:     madeUp.Datasets.Item,
	Coverage: func(held, items uint32) float64 {
		return math.Pow(float64(held)/float64(items), 8)
	},
}}

// cacheless is a dataset of 2 MiB.
var cacheless = &kernels.Dataset{Items: 1 << 15, ItemWords: itemWords}

// leaving returns the memory that another program takes, to leave a table so many bytes.
func leaving(bytes uint64) uint64 { return roomy - marginBytes - bytes }

func TestATableTakesWhatRoomThereIs(t *testing.T) {
	const room, itemBytes = 1800 << 10, 4 * itemWords
	step := cacheless.Items/shrinkSteps + 1
	for name, test := range map[string]struct {
		driver      *fakeDriver
		want, slack uint32 // items
	}{
		"a large card":              {&fakeDriver{total: roomy}, cacheless.Items, 0},
		"a small card":              {&fakeDriver{total: driverBytes + room, hidesFree: true, spills: true}, room / itemBytes, 0},
		"a frugal driver":           {&fakeDriver{total: driverBytes + room, taken: driverBytes / 2}, cacheless.Items, 0},
		"a driver that would spill": {&fakeDriver{total: roomy, taken: leaving(room), spills: true}, room / itemBytes, 0},
		"a refusal":                 {&fakeDriver{total: roomy, taken: leaving(room), hidesFree: true}, room / itemBytes, step},
		"a refusal at first use":    {&fakeDriver{total: roomy, taken: leaving(room), hidesFree: true, lazy: true}, room / itemBytes, step},
	} {
		t.Run(name, func(t *testing.T) {
			card := test.driver.card(t)
			built := tableOf(t, card, partial)
			if built.held > test.want || built.held < test.want-test.slack || test.driver.used() != uint64(built.held)*itemBytes {
				t.Fatalf("it holds %d items in %d bytes, want %d", built.held, test.driver.used(), test.want)
			}
			if want := partial.Datasets.Coverage(built.held, cacheless.Items); built.Coverage() != want {
				t.Errorf("coverage = %v, want %v", built.Coverage(), want)
			}
			finish(t, built, cacheless)

			e, told := open(t, card, backends.Options{}), uint32(0)
			e.Use(built)
			test.driver.onLaunch = func(_ int, launch Launch) { told = launch.Job[7] }
			if err := search(t, e, cacheless); err != nil || told != built.held {
				t.Errorf("a search was told of %d items of %d: %v", told, built.held, err)
			}
		})
	}
}

func TestTooLittleOfATableIsRefused(t *testing.T) {
	const room = 1 << 20
	for name, test := range map[string]struct {
		driver *fakeDriver
		want   error
	}{
		"small":                  {&fakeDriver{total: driverBytes + room}, backends.ErrUnfit},
		"busy":                   {&fakeDriver{total: roomy, taken: leaving(room)}, backends.ErrNoRoom},
		"busy, and does not say": {&fakeDriver{total: roomy, taken: leaving(room), hidesFree: true, lazy: true}, backends.ErrNoRoom},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := test.driver.card(t).NewTable(partial, cacheless.Layout(), 0, backends.Options{})
			if !errors.Is(err, test.want) || !strings.Contains(err.Error(), "1% of the nonces") || backends.Cure(err) == "" {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestASecondTableIsNeverPartial(t *testing.T) {
	layout := kernels.Layout{Items: 2 * marginBytes / (4 * itemWords), ItemWords: itemWords}
	d := &fakeDriver{total: roomy}
	card := d.card(t)
	card.Traits.MaxBuffer = roomy
	first, err := card.NewTable(partial, layout, 0, backends.Options{})
	closeAtEnd(t, first, err)
	d.taken = roomy - 2*layout.Bytes() + 1
	for _, reserve := range []uint64{0, 1} {
		if _, err := card.NewTable(partial, layout, reserve, backends.Options{}); !errors.Is(err, backends.ErrNoRoom) {
			t.Errorf("with a reserve of %d, got %v", reserve, err)
		}
	}
}
