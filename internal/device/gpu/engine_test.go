package gpu

import (
	"errors"
	"slices"
	"strings"
	"testing"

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

func TestAKernelThatDoesNotLoadGivesWay(t *testing.T) {
	e, log := (&fakeDriver{total: roomy}).open(t, backends.Options{})
	if e.Kernel() != "first" || !strings.Contains(log.String(), "kernel refused does not load") {
		t.Errorf("the kernel is %q, and the log: %s", e.Kernel(), log)
	}
}

func TestSwitchingKernelsKeepsTheDatasetAndThePrograms(t *testing.T) {
	d, dataset := &fakeDriver{total: roomy}, epoch(1)
	e, _ := d.open(t, backends.Options{})
	load(t, e, dataset)
	for _, step := range []struct{ name, want string }{
		{"second", "second"}, {"refused", "second"}, {"absent", "second"}, {"first", "first"}, {"second", "second"},
	} {
		if err := e.SwitchKernel(step.name); errors.Is(err, backends.ErrUnfit) != (step.name != step.want) {
			t.Errorf("switching to %s: %v", step.name, err)
		}
		if err := search(t, e, dataset); err != nil || d.lastRun != step.want || e.Kernel() != step.want {
			t.Errorf("after switching to %s, %s ran, with error %v", step.name, d.lastRun, err)
		}
	}
	if !slices.Equal(d.loads, []string{"first", "second"}) || d.filled != int(dataset.Items) {
		t.Errorf("loaded %q, and filled %d items", d.loads, d.filled)
	}
}

func TestACardThatComputesNothingIsCaught(t *testing.T) {
	e, _ := (&fakeDriver{total: roomy, dead: true}).open(t, backends.Options{})
	if err := search(t, e, nil); err == nil {
		t.Error("a search passed")
	}
	if err := e.Load(t.Context(), epoch(1), ignore); err == nil || !strings.Contains(err.Error(), "overclocked") {
		t.Errorf("a wrong dataset gave %v", err)
	}
}

func TestIntensityFixesTheLaunch(t *testing.T) {
	for intensity, want := range map[float64]uint64{1: 96, 10: 960, 10.5: 1440, 40: maxLaunch / 96 * 96} {
		e, _ := (&fakeDriver{total: roomy}).open(t, backends.Options{Intensity: intensity})
		if got := e.Lanes()[0].Appetite(); got != want {
			t.Errorf("intensity %v gives %d nonces", intensity, got)
		}
	}
}

func TestHashBulkRefusesWhatItCannotDo(t *testing.T) {
	e, _ := (&fakeDriver{total: roomy}).open(t, backends.Options{})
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
