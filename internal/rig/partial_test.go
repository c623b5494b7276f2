package rig

import (
	"math"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/rig/fake"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/statustest"
)

func TestAPartialTableCountsOnlyRealHashes(t *testing.T) {
	inBlockRig(t, time.Second, []float64{1.2, 0.5}, func(t *testing.T, r *farm) {
		r.cards[1].Model = r.cards[0].Model // It is not judged by its twin with a whole table.
		r.start(nil)
		for height := range 5 {
			r.SetJob(newJob(byte(height), height, 8))
			pass(time.Minute)
		}
		whole, partial := r.card(0), r.card(1)
		if whole.Coverage != 0 || partial.Coverage != 0.5 || math.Abs(partial.Hashrate-50) > 1 ||
			math.Abs(partial.AcceptedHashes/float64(partial.Hashes)-1) > 0.15 {
			t.Errorf("the cards are %+v and %+v", whole, partial)
		}
		r.wantHealth(status.RigEarning)
		if told := statustest.Events[event.TablePartial](&r.log); len(told) != 1 || told[0].Device != "card1" {
			t.Errorf("the operator was told %v", told)
		}
	})
}

func TestCardsCopeWithATableThatGrows(t *testing.T) {
	inBlockRig(t, time.Second, []float64{2.6, 1.1, 0.6}, func(t *testing.T, r *farm) {
		r.start(nil)
		r.block(fake.GrowsAt-2, time.Minute)
		for height := range 5 {
			r.block(fake.GrowsAt+height, 30*time.Second)
		}
		// The spare gave way to a whole table, and the unfit card is not opened at every block.
		if roomy, tight := r.card(0), r.card(1); roomy.Coverage != 0 || math.Abs(tight.Coverage-0.55) > 0.001 || r.cards[2].Count(fake.Open) != 1 {
			t.Errorf("the cards are %+v", r.Snapshot().Devices)
		}
		r.wantHealth(status.RigDegraded, "device_unfit card2")
		r.wantFailure("card2", "height 1000000: device is unfit")

		r.block(fake.GrowsAt-1, 10*time.Second)
		r.wantHealth(status.RigEarning)
		if coverage := r.card(1).Coverage; coverage != 0 {
			t.Errorf("a card with room for the table covers %v", coverage)
		}
	})
}
