package rig

import (
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/rig/fake"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

func eight(state status.State) []status.State { return slices.Repeat([]status.State{state}, 8) }

func TestEightCardsMineAtTheirOwnRates(t *testing.T) {
	inRig(t, fake.Spec(), 8, func(t *testing.T, r *farm) {
		r.start(nil)
		r.want(eight(status.Idle)...)

		job := newJob(1, 0, 64)
		r.SetJob(job)
		for _, wait := range []time.Duration{100 * time.Millisecond, 930 * time.Millisecond, 9 * time.Second} {
			pass(wait)
			r.want(eight(status.Mining)...)
		}
		snapshot := r.Snapshot()
		total := snapshot.Total()
		if behind := 10.03 - float64(total.Hashes)/3600; behind < 0 || behind > 0.1 {
			t.Errorf("the count of hashes is %v s behind", behind)
		}
		shares := r.sharesOf(job)
		if shares < 400 || total.Shares[status.Accepted] != uint64(shares) || math.Round(total.AcceptedHashes) != float64(64*shares) {
			t.Errorf("%d shares were counted as %+v", shares, total)
		}
		if snapshot.BestShare == 0 || len(snapshot.RecentShares) != 50 || snapshot.Epoch != nil || snapshot.Uncredited > 3600 {
			t.Errorf("the snapshot is %+v", snapshot)
		}

		r.SetJob(nil)
		pass(0)
		r.want(eight(status.Idle)...)
		pass(time.Minute)
		r.SetJob(newJob(2, 0, 1<<60))
		pass(time.Second)
		r.want(eight(status.Mining)...)
		if got := r.Snapshot().Uncredited; got < 3400 {
			t.Errorf("a second without a share left %d hashes uncredited", got)
		}
	})
}

func TestEachJobIsTakenUpAtOnceAndNoGroundTwice(t *testing.T) {
	inRig(t, fake.Spec(), 8, func(t *testing.T, r *farm) {
		r.start(nil)
		for i := range 200 {
			job := newJob(byte(i%3), 0, int64(4+i%5)) // resent, at other difficulties
			r.SetJob(job)
			pass(20 * time.Millisecond)
			r.mu.Lock()
			if got := r.switches[job]; !slices.Equal(got, make([]time.Duration, 8)) {
				t.Errorf("job %d was taken up after %v", i, got)
			}
			r.mu.Unlock()
		}
		// No batch ran to its end, so each of these was found for a replaced job.
		if accepted := r.Snapshot().Total().Shares[status.Accepted]; accepted < 1000 {
			t.Errorf("%d shares", accepted)
		}
	})
}

func TestCardsWaitWhenTheGroundRunsOut(t *testing.T) {
	inRig(t, fake.Spec(), 2, func(t *testing.T, r *farm) {
		job := newJob(1, 0, 1)
		job.Space = &work.Header{Message: make([]byte, 32), Prefix: work.NoncePrefix{Bits: 56}}
		r.start(job)
		pass(time.Hour)
		r.want(status.Idle, status.Idle)
		if got := r.sharesOf(job); got != 256 {
			t.Errorf("%d shares from 256 nonces", got)
		}
	})
}

func TestNearMissIsNeitherShareNorFault(t *testing.T) {
	spec := fake.Spec()
	define := spec.Define
	spec.Define = func(message []byte, dataset *kernels.Dataset, nonce uint64) (work.Hash, []byte) {
		if len(message) == 32 {
			return work.Hash{31: byte(nonce % 4)}, nil
		}
		return define(message, dataset, nonce)
	}
	inRig(t, spec, 1, func(t *testing.T, r *farm) {
		job := &work.Job{Space: &work.Header{Message: make([]byte, 32), Prefix: work.NoncePrefix{Bits: 56}}, Target: work.Target{31: 1}}
		r.start(job)
		pass(time.Minute)
		if card := r.card(0); card.Shares[status.Accepted] != 128 || card.Shares[status.Invalid] != 0 {
			t.Errorf("got %v", card.Shares)
		}
	})
}

func TestFullQueueSlowsTheCardAndIsNoHang(t *testing.T) {
	inRig(t, fake.Spec(), 1, func(t *testing.T, r *farm) {
		r.cards[0].Rate, r.queue = 1e6, make(chan work.Share)
		r.start(newJob(1, 0, 2))
		pass(time.Hour)
		if card := r.card(0); card.Hashes > 2*2*32 || card.Hashrate != 0 || card.Fault != "" {
			t.Errorf("behind a full queue, the card is %+v", card)
		}
		for range 1000 {
			<-r.queue
		}
		pass(time.Second)
		if hashes := r.card(0).Hashes; hashes < 1700 || hashes > 2500 {
			t.Errorf("1000 shares took %d hashes", hashes)
		}
		r.finish()
		if r.card(0).Shares[status.Lost] == 0 {
			t.Error("the shares that were waiting got no verdict")
		}
	})
}

func TestShutdownHandsOverTheLastShares(t *testing.T) {
	inRig(t, fake.Spec(), 8, func(t *testing.T, r *farm) {
		r.start(newJob(1, 0, 1))
		pass(10*time.Second + 20*time.Millisecond)
		r.finish()
		total := r.Snapshot().Total()
		if r.wantRunning(); total.Shares[status.Accepted] != total.Hashes {
			t.Errorf("ended with %+v", total)
		}
		for _, card := range r.cards {
			if card.Count(fake.Close) != 1 {
				t.Errorf("%s was closed %d times", card.ID, card.Count(fake.Close))
			}
		}
	})
}

func TestShutdownWaitsForNothingThatHangs(t *testing.T) {
	inRig(t, fake.DatasetSpec(), 6, func(t *testing.T, r *farm) {
		r.settles = time.Second
		for i, call := range []fake.Call{fake.Open, fake.Load, fake.Prepare, fake.Search, fake.Close} {
			r.cards[i].Break(call, fake.Hang)
		}
		r.cards[5].LoadTime = time.Hour
		r.start(newJob(1, 0, 64))
		pass(10 * time.Second)
		r.finish()
		if r.wantRunning(); r.cards[5].Count(fake.Close) != 1 {
			t.Errorf("closed the building card %d times", r.cards[5].Count(fake.Close))
		}
		if r.Snapshot().Ended.IsZero() {
			t.Error("the snapshot does not say when the mining ended")
		}
	})
}

func TestSourceGivesUp(t *testing.T) {
	inRig(t, fake.Spec(), 1, func(t *testing.T, r *farm) {
		r.start(newJob(1, 0, 64))
		reason := errors.New("no pool answers")
		r.giveUp <- reason
		if err := r.outcome(time.Second); !errors.Is(err, reason) {
			t.Errorf("got %v", err)
		}
	})
}
