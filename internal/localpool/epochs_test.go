package localpool

import (
	"errors"
	"math"
	"runtime"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/lodeminer/lode/kernels/autolykos2"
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

func TestEachHeightHasOneCleanJobAndIsThenForgotten(t *testing.T) {
	const first, blocks = 1_950_000, 1000
	p := newPool(t, Config{Spec: autolykos2.Autolykos2, Height: first, Difficulty: 1, JobInterval: time.Second})
	synctest.Test(t, func(t *testing.T) {
		p.chain = newChain(p.config)
		go func() { _ = p.chain.run(t.Context()) }()
		s := p.newSession("test")
		s.worker = "rig"
		var epochs []weak.Pointer[epoch]
		for len(epochs) < blocks {
			replaced := p.chain.latest.Load().replaced
			if j := s.issueJob(); j != nil && j.clean {
				if want := first + len(epochs); j.height != uint64(want) || j.epoch.Number != want {
					t.Fatalf("a clean job has height %d and epoch %d, want %d", j.height, j.epoch.Number, want)
				}
				epochs = append(epochs, weak.Make(j.epoch))
			}
			<-replaced
		}
		runtime.GC()
		for i, e := range epochs[:blocks-1] {
			if e.Value() != nil {
				t.Fatalf("the epoch of block %d is still held", i)
			}
		}
		runtime.KeepAlive(s)
	})
}
