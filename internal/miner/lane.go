package miner

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/device/watchdog"
	"github.com/lodeminer/lode/internal/host/await"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/stratum"
	"github.com/lodeminer/lode/work"
)

// SearchTimeout is the longest that a device may take over one batch.
const SearchTimeout = 15 * time.Second

// At an easy target, a batch is cut to expect as many finds as the host checks
// in checkBudget, within these bounds, so that the checks hold up no new job.
const (
	minFinds    = 2
	maxFinds    = 32
	checkBudget = 3 * time.Millisecond
)

// A loop feeds one lane with batches, and checks what the lane finds.
type loop struct {
	*Searcher
	lane    backends.Lane
	dataset *kernels.Dataset
	heart   *watchdog.Heartbeat

	hasJob    bool
	found     []uint64
	checkTime time.Duration // the running mean for one find
	hasTimed  bool
}

// Search has a lane search every job of the dataset's epoch, until ctx ends or the
// device fails. The dataset is nil unless the algorithm is memory-hard.
func (s *Searcher) Search(ctx context.Context, lane backends.Lane, dataset *kernels.Dataset, heart *watchdog.Heartbeat) error {
	l := &loop{Searcher: s, lane: lane, dataset: dataset, heart: heart}
	s.meter.resume(time.Now())
	defer l.setHasJob(false)
	for ctx.Err() == nil {
		if err := l.mineJob(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (l *loop) setHasJob(has bool) {
	switch {
	case has && !l.hasJob:
		l.laneStarts()
	case !has && l.hasJob:
		l.working.Add(-1)
	}
	l.hasJob = has
}

// mineJob returns when the current job, or the lack of a job, is over.
func (l *loop) mineJob(ctx context.Context) error {
	job, current := l.miner.Job()
	ctx, cancel := await.Either(current, ctx)
	defer cancel()
	if job != nil && (l.dataset == nil || l.dataset.Epoch == job.Epoch) {
		if err := l.search(ctx, job); err != nil {
			return err
		}
	}
	if ctx.Err() == nil {
		l.setHasJob(false)
		l.heart.Suspend()
		<-ctx.Done()
		l.meter.resume(time.Now())
	}
	return nil
}

// search takes batches of a job for as long as there are any. Unless it finds
// something, it allocates nothing.
func (l *loop) search(ctx context.Context, job *work.Job) error {
	puzzle := kernels.Puzzle{Dataset: l.dataset, Limit: job.Target.Top()}
	var batch work.Batch
	for first := true; ctx.Err() == nil; first = false {
		l.heart.Beat()
		if batch.Nonces.Count == 0 {
			var ok bool
			if batch, ok = l.miner.manager.Take(job, min(l.lane.Appetite(), l.maxBatch(puzzle.Limit))); !ok {
				if current, _ := l.miner.Job(); current == job {
					l.miner.noteExhausted(job)
				}
				break
			}
		}
		if first {
			l.setHasJob(true)
			l.begin(ctx, job)
		}

		puzzle.Message = batch.Template.Message
		found, searched, err := l.lane.Search(ctx, puzzle, batch.Nonces, l.found[:0])
		if err != nil {
			return err
		}
		if searched > batch.Nonces.Count {
			return fmt.Errorf("claims to have searched %d nonces of %d", searched, batch.Nonces.Count)
		}
		l.found = found
		l.countSearch(searched, puzzle.Limit, len(found))

		l.heart.Suspend() // A full queue of shares is no fault of the device.
		if err := l.check(batch, puzzle); err != nil {
			return err
		}
		// A search may stop at a find, and leave the rest of its batch for the next search.
		_, batch.Nonces = batch.Nonces.Cut(searched)
	}
	return nil
}

// maxBatch caps a batch. The cap is a power of two, to keep batches aligned.
func (l *loop) maxBatch(limit uint32) uint64 {
	finds := uint64(minFinds)
	if l.hasTimed {
		finds = uint64(min(max(checkBudget/max(l.checkTime, 1), minFinds), maxFinds))
	}
	nonces := finds << 32 / (uint64(limit) + 1)
	return 1 << (bits.Len64(nonces) - 1)
}

// check puts a batch's finds through the definition, and submits the shares.
func (l *loop) check(batch work.Batch, puzzle kernels.Puzzle) error {
	slices.Sort(l.found)
	for i, nonce := range l.found {
		share := work.Share{Template: batch.Template, Nonce: nonce, Device: l.device}
		var flaw string
		switch {
		case !batch.Nonces.Contains(nonce):
			flaw = "the nonce is not in the batch"
		case i > 0 && nonce == l.found[i-1]:
			flaw = "the nonce was reported twice"
		default:
			share.Hash, share.Proof = l.define(puzzle, nonce)
			if share.Hash.Top() <= puzzle.Limit {
				break
			}
			if l.excuse() {
				l.miner.Log.Debug("dropped a false find, which this kernel rarely gives by design", "device", l.device)
				continue
			}
			flaw = "the hash is over the target"
		}

		if flaw != "" {
			l.miner.record(status.Invalid, stratum.Verdict{Share: share, Reason: flaw}, logs.Difficulty{})
			if l.countFalse() {
				return errors.New("it returns false results; is it overclocked?")
			}
			continue
		}
		l.countTrue()
		// A device sees only the top of the target, so a true find may still be a near miss.
		if batch.Template.Job.Target.Accepts(share.Hash) {
			l.submit(share)
		}
	}
	return nil
}

func (l *loop) define(puzzle kernels.Puzzle, nonce uint64) (work.Hash, []byte) {
	began := time.Now()
	hash, proof := l.miner.Spec.Define(puzzle.Message, puzzle.Dataset, nonce)
	took := time.Since(began)
	if !l.hasTimed {
		l.checkTime, l.hasTimed = took, true
	}
	l.checkTime += (took - l.checkTime) / 8
	return hash, proof
}
