package localpool

import (
	"errors"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lodeminer/lode/work"
)

// seedless are epochs with no seeds, of length blocks each.
type seedless struct{ length uint64 }

func (s seedless) At(height uint64) (work.Epoch, error) {
	return work.Epoch{Number: int(height / s.length)}, nil
}

func (seedless) OfSeed(work.Seed) (work.Epoch, error) { return work.Epoch{}, errors.New("no seeds") }

func (s seedless) Next(e work.Epoch) (work.Epoch, bool) {
	return work.Epoch{Number: e.Number + 1}, s.length != math.MaxUint64
}

func (s seedless) Start(number int) (uint64, error) { return uint64(number) * s.length, nil }

func TestADatasetMayBeFixedOrNewAtEveryHeight(t *testing.T) {
	for length, want := range map[uint64]int{math.MaxUint64: 0, 1: 505} {
		synctest.Test(t, func(t *testing.T) {
			spec := toyKawPow()
			spec.Rules.Epochs = seedless{length}
			chain := newChain(Config{Spec: spec, Height: 500, JobInterval: time.Second}.withDefaults())
			go func() { _ = chain.run(t.Context()) }()
			time.Sleep(5*templatesPerBlock*time.Second + time.Second/2)
			if latest := chain.latest.Load(); latest.height != 505 || latest.epoch.Number != want {
				t.Errorf("with epochs of %d blocks, height %d is in epoch %d", length, latest.height, latest.epoch.Number)
			}
		})
	}
}
