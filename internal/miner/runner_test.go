package miner

import (
	"context"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/miner/fake"
)

func TestRunnerHandsTheDevicesToTheNextMiner(t *testing.T) {
	inRig(t, fake.Spec(), 1, func(t *testing.T, r *rig) {
		ctx, cancel := context.WithCancel(t.Context())
		r.Miner, r.cancel = New(r.config), cancel
		runner := NewRunner(r.Miner)
		r.ended = make(chan struct{})
		go func() {
			defer close(r.ended)
			r.err = runner.Run(ctx)
		}()
		r.SetJob(newJob(1, 0, 100))
		pass(time.Second)

		config := r.config
		config.Spec = fake.Spec()
		config.Spec.Name = "other"
		next := New(config)
		next.SetJob(newJob(2, 0, 1<<40))
		if err := runner.Replace(ctx, next); err != nil {
			t.Fatal(err)
		}
		pass(2 * time.Second)
		r.wantRunning()
		snapshot, card := runner.Snapshot(), r.cards[0]
		if snapshot.Algorithm != "other" || snapshot.Total().Hashrate == 0 || card.Count(fake.Open) != 2 || card.Count(fake.Close) != 1 {
			t.Errorf("after %d openings and %d closings, the snapshot is %+v", card.Count(fake.Open), card.Count(fake.Close), snapshot)
		}

		r.finish()
		if err := runner.Replace(ctx, New(config)); err == nil || r.err != nil {
			t.Errorf("a runner that ended with %v took a miner with %v", r.err, err)
		}
	})
}
