package autolykos2

import (
	"fmt"
	"sync"
	"testing"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/rig/selftest"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// BenchmarkSmallCard gives the useful rate of a card that has 7.6 GiB for the table, as
// one of 8 GiB does, at the first two heights whose tables are larger.
func BenchmarkSmallCard(b *testing.B) {
	for _, card := range cards(b) {
		for _, height := range []uint64{1_996_800, 2_048_000} {
			b.Run(fmt.Sprint(card.About.ID, "/", height), func(b *testing.B) {
				if !card.About.GPU {
					b.Skip("a processor takes many minutes to build the table")
				}
				benchmarkTable(b, withRoom(card, 76<<30/10), datasetAt(b, height))
			})
		}
	}
}

func benchmarkTable(b *testing.B, card backends.Device, dataset *kernels.Dataset) {
	const launchBits, laneNonces = 26, 1 << 28
	engine, err := card.Open(Autolykos2, backends.Options{Intensity: launchBits})
	if err != nil {
		b.Fatal(err)
	}
	defer engine.Close()
	stored, err := selftest.BuildTable(b.Context(), card, Autolykos2, dataset, backends.Options{})
	if err != nil {
		b.Fatal(err)
	}
	defer stored.Close()
	engine.Use(stored)

	puzzle := kernels.Puzzle{Message: make([]byte, messageBytes), Dataset: dataset}
	for b.Loop() {
		var lanes sync.WaitGroup
		for i, lane := range engine.Lanes() {
			lanes.Go(func() {
				if _, err := selftest.SearchAll(b.Context(), lane, puzzle, work.Range{Start: uint64(i) * laneNonces, Count: laneNonces}); err != nil {
					b.Error(err)
				}
			})
		}
		lanes.Wait()
	}
	searched := float64(b.N) * float64(len(engine.Lanes())) * laneNonces
	b.ReportMetric(stored.Coverage(), "coverage")
	b.ReportMetric(stored.Coverage()*searched/b.Elapsed().Seconds()/1e6, "MH/s")
}
