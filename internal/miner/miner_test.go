package miner

import (
	"context"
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
	inRig(t, fake.Spec(), 8, func(t *testing.T, r *rig) {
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
		if snapshot.BestShare == 0 || len(snapshot.RecentShares) != recentShares || snapshot.Epoch != nil || snapshot.Uncredited > 3600 {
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
	inRig(t, fake.Spec(), 8, func(t *testing.T, r *rig) {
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
	inRig(t, fake.Spec(), 2, func(t *testing.T, r *rig) {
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
	inRig(t, spec, 1, func(t *testing.T, r *rig) {
		job := &work.Job{Space: &work.Header{Message: make([]byte, 32), Prefix: work.NoncePrefix{Bits: 56}}, Target: work.Target{31: 1}}
		r.start(job)
		pass(time.Minute)
		if card := r.card(0); card.Shares[status.Accepted] != 128 || card.Shares[status.Invalid] != 0 {
			t.Errorf("got %v", card.Shares)
		}
	})
}

func TestFullQueueSlowsTheCardAndIsNoHang(t *testing.T) {
	inRig(t, fake.Spec(), 1, func(t *testing.T, r *rig) {
		r.cards[0].Rate, r.queue = 1e6, make(chan work.Share)
		r.start(newJob(1, 0, 2))
		pass(time.Hour)
		if card := r.card(0); card.Hashes > 2*2*maxFinds || card.Hashrate != 0 || card.Fault != "" {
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

func TestSlowChecksMakeShortBatches(t *testing.T) {
	const limit = 1<<28 - 1 // a find in 16
	for checkTime, want := range map[time.Duration]uint64{time.Microsecond: 512, 300 * time.Microsecond: 128, 2 * time.Millisecond: 32} {
		l := lane{checkTime: checkTime, hasTimed: true}
		if got := l.maxBatch(limit); got != want {
			t.Errorf("with checks of %v, a batch has %d nonces, want %d", checkTime, got, want)
		}
	}
	if got := new(lane).maxBatch(0); got < 1<<32 {
		t.Errorf("at the hardest target, a batch is cut to %d", got)
	}
}

// A countdown is a lane that finds nothing, and ends its context at zero.
type countdown struct {
	left   int
	cancel context.CancelFunc
}

func (*countdown) Appetite() uint64 { return 1 }

func (c *countdown) Search(_ context.Context, _ kernels.Puzzle, nonces work.Range, found []uint64) ([]uint64, uint64, error) {
	if c.left--; c.left == 0 {
		c.cancel()
	}
	return found, nonces.Count, nil
}

// searchBatches returns a function that takes a lane through empty batches.
func searchBatches(tb testing.TB) func(batches int) {
	m := New(Config{
		Spec:     fake.Spec(),
		Settings: Settings{Devices: []Device{{Device: new(fake.Device)}}},
		Source:   &rig{switches: map[*work.Job][]time.Duration{}},
	})
	job := newJob(1, 0, 1000)
	m.SetJob(job)
	return func(batches int) {
		ctx, cancel := context.WithCancel(tb.Context())
		l := lane{worker: &worker{device: m.devices()[0]}, searcher: &countdown{batches, cancel}}
		if err := l.search(ctx, new(heartbeat), job, nil); err != nil {
			tb.Error(err)
		}
	}
}

func TestSearchAllocatesNothingPerBatch(t *testing.T) {
	search := searchBatches(t)
	one := testing.AllocsPerRun(20, func() { search(1) })
	if many := testing.AllocsPerRun(20, func() { search(1000) }); many > one {
		t.Errorf("1 batch allocates %v times, and 1000 batches %v", one, many)
	}
}

// BenchmarkBatch is what the miner adds to each search.
func BenchmarkBatch(b *testing.B) { searchBatches(b)(b.N) }

func TestShutdownHandsOverTheLastShares(t *testing.T) {
	inRig(t, fake.Spec(), 8, func(t *testing.T, r *rig) {
		r.start(newJob(1, 0, 1))
		pass(10*time.Second + 20*time.Millisecond)
		r.finish()
		total := r.Snapshot().Total()
		if r.err != nil || total.Shares[status.Accepted] != total.Hashes {
			t.Errorf("ended with %v and %+v", r.err, total)
		}
		for _, card := range r.cards {
			if card.Count(fake.Close) != 1 {
				t.Errorf("%s was closed %d times", card.ID, card.Count(fake.Close))
			}
		}
	})
}

func TestShutdownWaitsForNothingThatHangs(t *testing.T) {
	inRig(t, fake.DatasetSpec(), 6, func(t *testing.T, r *rig) {
		r.settles = time.Second
		for i, call := range []fake.Call{fake.Open, fake.Load, fake.Prepare, fake.Search, fake.Close} {
			r.cards[i].Break(call, fake.Hang)
		}
		r.cards[5].LoadTime = time.Hour
		r.start(newJob(1, 0, 64))
		pass(10 * time.Second)
		r.finish()
		if r.err != nil || r.cards[5].Count(fake.Close) != 1 {
			t.Errorf("ended with %v, and closed the building card %d times", r.err, r.cards[5].Count(fake.Close))
		}
		if r.Snapshot().Ended.IsZero() {
			t.Error("the snapshot does not say when the mining ended")
		}
	})
}

func TestSourceGivesUp(t *testing.T) {
	inRig(t, fake.Spec(), 1, func(t *testing.T, r *rig) {
		r.start(newJob(1, 0, 64))
		reason := errors.New("no pool answers")
		r.giveUp <- reason
		if err := r.outcome(time.Second); !errors.Is(err, reason) {
			t.Errorf("got %v", err)
		}
	})
}
