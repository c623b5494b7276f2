package miner

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"sync/atomic"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/stratum"
	"github.com/lodeminer/lode/work"
)

// At an easy target, a batch is cut to expect as many finds as the host checks
// in checkBudget, within these bounds, so that they hold up no new job.
const (
	minFinds    = 2
	maxFinds    = 32
	checkBudget = 3 * time.Millisecond
)

// A lane searches batches on one goroutine, and checks what it finds.
type lane struct {
	worker   *worker
	searcher backends.Lane
	working  atomic.Bool // as opposed to waiting for work

	found     []uint64
	checkTime time.Duration // of one find; a running mean
	hasTimed  bool
}

// mine searches every job that has the dataset's seed, until ctx ends.
func (l *lane) mine(ctx context.Context, h *heartbeat, dataset *kernels.Dataset) error {
	l.worker.meter.resume(time.Now())
	defer l.working.Store(false)
	for ctx.Err() == nil {
		if err := l.mineJob(ctx, h, dataset); err != nil {
			return err
		}
	}
	return nil
}

// mineJob returns when the current job, or the lack of one, is over.
func (l *lane) mineJob(ctx context.Context, h *heartbeat, dataset *kernels.Dataset) error {
	job, current := l.worker.miner.manager.Job()
	ctx, cancel := mergeContexts(current, ctx)
	defer cancel()
	if job != nil && (dataset == nil || dataset.Epoch == job.Epoch) {
		if err := l.search(ctx, h, job, dataset); err != nil {
			return err
		}
	}
	if ctx.Err() == nil {
		l.working.Store(false)
		h.suspend()
		<-ctx.Done()
		l.worker.meter.resume(time.Now())
	}
	return nil
}

// search takes batches of a job for as long as there are any. Unless it finds
// something, it allocates nothing.
func (l *lane) search(ctx context.Context, h *heartbeat, job *work.Job, dataset *kernels.Dataset) error {
	puzzle := kernels.Puzzle{Dataset: dataset, Limit: job.Target.Top()}
	var batch work.Batch
	for first := true; ctx.Err() == nil; first = false {
		h.beat()
		if batch.Nonces.Count == 0 {
			var ok bool
			if batch, ok = l.worker.miner.manager.Take(job, min(l.searcher.Appetite(), l.maxBatch(puzzle.Limit))); !ok {
				if current, _ := l.worker.miner.manager.Job(); current == job {
					l.worker.miner.exhausted.Store(job)
					l.worker.miner.problems.Raise(workExhausted())
				}
				break
			}
		}
		if first {
			l.working.Store(true)
			l.worker.begin(ctx, job)
		}

		puzzle.Message = batch.Template.Message
		found, searched, err := l.searcher.Search(ctx, puzzle, batch.Nonces, l.found[:0])
		if err != nil {
			return err
		}
		if searched > batch.Nonces.Count {
			return fmt.Errorf("claims to have searched %d nonces of %d", searched, batch.Nonces.Count)
		}
		l.found = found
		l.worker.counts.hashes.Add(searched)
		l.worker.meter.add(time.Now(), searched)

		h.suspend() // a full queue of shares is no fault of the device
		if err := l.check(batch, puzzle); err != nil {
			return err
		}
		// A search may stop at a find, and leave the rest for the next.
		_, batch.Nonces = batch.Nonces.Cut(searched)
	}
	return nil
}

// maxBatch caps a batch. It is a power of two, to keep batches aligned.
func (l *lane) maxBatch(limit uint32) uint64 {
	finds := uint64(minFinds)
	if l.hasTimed {
		finds = uint64(min(max(checkBudget/max(l.checkTime, 1), minFinds), maxFinds))
	}
	nonces := finds << 32 / (uint64(limit) + 1)
	return 1 << (bits.Len64(nonces) - 1)
}

// check puts a batch's finds through the definition, and submits the shares.
func (l *lane) check(batch work.Batch, puzzle kernels.Puzzle) error {
	w := l.worker
	slices.Sort(l.found)
	for i, nonce := range l.found {
		share := work.Share{Template: batch.Template, Nonce: nonce, Device: w.info.ID}
		var flaw string
		switch {
		case !batch.Nonces.Contains(nonce):
			flaw = "the nonce is not in the batch"
		case i > 0 && nonce == l.found[i-1]:
			flaw = "the nonce was reported twice"
		default:
			share.Hash, share.Proof = l.define(puzzle, nonce)
			if share.Hash.Top() > puzzle.Limit {
				flaw = "the hash is over the target"
			}
		}

		if flaw != "" {
			w.miner.shares.record(status.Invalid, stratum.Verdict{Share: share, Reason: flaw}, logs.Difficulty{})
			w.raise(falseResults())
			if !w.suspectDataset() && w.hwErrors.countFalse() {
				return errors.New("it returns false results; is it overclocked?")
			}
			continue
		}
		w.hwErrors.countTrue()
		// A device sees only the top of the target, so the rest may be a near miss.
		if batch.Template.Job.Target.Accepts(share.Hash) {
			w.miner.config.Source.Submit(w.submitting, share)
		}
	}
	return nil
}

func (l *lane) define(puzzle kernels.Puzzle, nonce uint64) (work.Hash, []byte) {
	began := time.Now()
	hash, proof := l.worker.miner.config.Spec.Define(puzzle.Message, puzzle.Dataset, nonce)
	took := time.Since(began)
	if !l.hasTimed {
		l.checkTime, l.hasTimed = took, true
	}
	l.checkTime += (took - l.checkTime) / 8
	return hash, proof
}
