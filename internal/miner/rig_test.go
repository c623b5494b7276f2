package miner

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lodeminer/lode/internal/rig/fake"
	"github.com/lodeminer/lode/internal/source"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/statustest"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/stratum"
	"github.com/lodeminer/lode/work"
)

// A rig is a miner with fake cards, and its source, which accepts every true
// share. Tests run in a bubble, which fails them if they leave a goroutine.
type rig struct {
	*Miner
	runner *Runner
	t      *testing.T
	config Config
	cards  []*fake.Device
	cancel context.CancelFunc
	err    error

	queue   chan work.Share // if not nil, Submit waits to send on it
	giveUp  chan error
	settles time.Duration
	log     statustest.Recorder

	mu       sync.Mutex
	searched map[spot]bool
	shares   []work.Share
	switches map[*work.Job][]time.Duration
}

type spot struct {
	message string
	nonce   uint64
}

// inRig runs a test on cards of 100, 200, 300... hashes a second.
func inRig(t *testing.T, spec *kernels.Spec, cards int, test func(*testing.T, *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, giveUp: make(chan error), searched: map[spot]bool{}, switches: map[*work.Job][]time.Duration{}}
		r.config = Config{Spec: spec, Source: r, Log: r.log.Logger()}
		for i := range cards {
			card := &fake.Device{ID: fmt.Sprint("card", i), PCI: fmt.Sprint(i), Rate: 100 * float64(i+1), OnSearch: r.survey}
			r.cards = append(r.cards, card)
			r.config.Devices = append(r.config.Devices, Device{Device: card})
			defer card.Release()
		}
		defer r.finish()
		test(t, r)
	})
}

// start runs the miner, and gives it a job unless that is nil.
func (r *rig) start(job *work.Job) {
	ctx, cancel := context.WithCancel(r.t.Context())
	r.runner = Start(ctx, r.config)
	r.Miner, r.cancel = r.runner.Miner(), cancel
	r.SetJob(job)
	synctest.Wait()
}

func (r *rig) finish() {
	r.cancel()
	if !await(r.runner.Ended(), 2*time.Second-time.Nanosecond) {
		r.t.Error("the miner took 2 s to stop")
	}
	r.err = r.runner.Finish()
}

// outcome returns the error with which the miner ends by itself.
func (r *rig) outcome(within time.Duration) error {
	if !await(r.runner.Ended(), within) {
		r.t.Fatalf("the miner still runs after %v:\n%s", within, r.logged())
	}
	return r.runner.Finish()
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// newJob returns a job with a different search space for each header.
func newJob(header byte, epoch int, shareHashes int64) *work.Job {
	return &work.Job{
		Space:    &work.Header{Message: []byte{0: header, 31: 0}},
		Epoch:    fake.Epoch(epoch),
		Target:   work.NewTarget(new(big.Int).Div(new(big.Int).Lsh(big.NewInt(1), 256), big.NewInt(shareHashes))),
		Received: time.Now(),
	}
}

func (r *rig) survey(puzzle kernels.Puzzle, nonces work.Range) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range nonces.Count {
		at := spot{string(puzzle.Message), nonces.Start + i}
		if r.searched[at] {
			r.t.Errorf("nonce %#x was searched twice", at.nonce)
		}
		r.searched[at] = true
	}
}

func (r *rig) Run(ctx context.Context, _ source.Sink) error {
	select {
	case err := <-r.giveUp:
		return err
	case <-ctx.Done():
		time.Sleep(r.settles)
		return nil
	}
}

func (r *rig) Submit(ctx context.Context, share work.Share) {
	job := share.Template.Job
	var dataset *kernels.Dataset
	if r.config.Spec.Datasets != nil {
		dataset = &kernels.Dataset{Epoch: job.Epoch}
	}
	if hash, _ := r.config.Spec.Define(share.Template.Message, dataset, share.Nonce); !job.Target.Accepts(hash) {
		r.t.Errorf("a false share was submitted: %+v", share)
	}
	if r.queue != nil {
		select {
		case r.queue <- share:
		case <-ctx.Done():
		}
	}
	if ctx.Err() != nil {
		r.Judge(stratum.Verdict{Share: share, Outcome: stratum.Lost})
		return
	}
	r.mu.Lock()
	r.shares = append(r.shares, share)
	r.mu.Unlock()
	r.Judge(stratum.Verdict{Share: share, Outcome: stratum.Accepted, Latency: 20 * time.Millisecond})
}

func (r *rig) Switched(job *work.Job, after time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.switches[job] = append(r.switches[job], after)
}

func (*rig) Describe(*status.Snapshot) {}

func (r *rig) logged() string { return r.log.String() }

func (r *rig) sharesOf(job *work.Job) (count int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, share := range r.shares {
		if share.Template.Job == job {
			count++
		}
	}
	return count
}

func (r *rig) card(i int) status.Device { return r.Snapshot().Devices[i] }

// wantFailure checks that a device has failed with an error that has some words.
func (r *rig) wantFailure(device, says string) {
	r.t.Helper()
	statustest.Want(r.t, &r.log, func(e event.DeviceFailed) bool { return e.Device == device && strings.Contains(e.Err.Error(), says) })
}

// wantProblem checks that a problem has begun whose text or cure has all the parts.
func (r *rig) wantProblem(code status.Code, subject string, parts ...string) {
	r.t.Helper()
	statustest.Want(r.t, &r.log, func(e event.ProblemBegan) bool {
		lacks := func(part string) bool { return !strings.Contains(e.Text+e.Cure, part) }
		return e.Code == code && e.Subject.Name == subject && !slices.ContainsFunc(parts, lacks)
	})
}

// want checks the cards' states, and that each has the rate to match.
func (r *rig) want(states ...status.State) {
	r.t.Helper()
	for i, state := range states {
		var rate float64
		if state == status.Mining {
			rate = r.cards[i].Rate
		}
		if card := r.card(i); card.State != state || math.Abs(card.Hashrate-rate) > rate/100 {
			r.t.Errorf("%s is %s at %v H/s (fault %q), want %s at %v", card.ID, card.State, card.Hashrate, card.Fault, state, rate)
		}
	}
}

// wantHealth checks the verdict, and each problem's code and subject.
func (r *rig) wantHealth(state status.HealthState, problems ...string) {
	r.t.Helper()
	health := r.Snapshot().Health
	var got []string
	for _, problem := range health.Problems {
		got = append(got, strings.TrimSpace(string(problem.Code)+" "+problem.Subject.Name))
		if problem.Text == "" || problem.Cure == "" || problem.Since.IsZero() {
			r.t.Errorf("a problem is incomplete: %+v", problem)
		}
	}
	slices.Sort(got)
	if health.State != state || !slices.Equal(got, problems) {
		r.t.Errorf("the rig is %s with %q, want %s with %q", health.State, got, state, problems)
	}
}

// wantRunning checks that the miner has not ended by itself.
func (r *rig) wantRunning() {
	r.t.Helper()
	select {
	case <-r.runner.Ended():
		r.t.Fatalf("the miner has ended with %v", r.runner.Finish())
	default:
	}
}
