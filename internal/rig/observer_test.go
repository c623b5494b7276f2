package rig

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/rig/fake"
	"github.com/lodeminer/lode/internal/status"
)

// A recorder is an observer that lists the starts and the problems.
type recorder struct {
	noObserver
	mu     sync.Mutex
	events []string
}

func (r *recorder) add(words ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events = append(r.events, strings.Join(words, " "))
}

func (r *recorder) AlgorithmStarts(_ context.Context, _ string, devices []backends.Info) {
	words := []string{"start"}
	for _, device := range devices {
		words = append(words, device.ID)
	}
	r.add(words...)
}

func (r *recorder) ProblemBegins(_ string, p status.Problem) { r.add("begin", p.Impact.String()) }
func (r *recorder) ProblemEnds(_ string, p status.Problem)   { r.add("end", p.Impact.String()) }

func (r *recorder) want(t *testing.T, events ...string) {
	t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Equal(r.events, events) {
		t.Errorf("the observer heard %q, want %q", r.events, events)
	}
}

func TestObserverHearsOfEachDeviceThatJoins(t *testing.T) {
	inRig(t, fake.Spec(), 3, func(t *testing.T, r *farm) {
		heard, all := new(recorder), r.devices
		r.config.Observer, r.devices = heard, all[:2]
		r.start(newJob(1, 0, 10))
		all[1].Options.Intensity = 20
		for _, devices := range [][]Device{all[:2], all, all[1:], all} {
			r.assign(devices...)
			pass(time.Second)
		}
		heard.want(t, "start card0 card1", "start card2", "start card0")
	})
}

func TestObserverHearsOfAProblemThatGetsWorse(t *testing.T) {
	inRig(t, fake.Spec(), 1, func(t *testing.T, r *farm) {
		heard := new(recorder)
		r.config.Observer, r.config.Problems = heard, new(status.Problems)
		r.start(newJob(1, 0, 10))
		for _, impact := range []status.Impact{status.Reduces, status.Reduces, status.Stops, status.Reduces} {
			r.config.Problems.Raise(status.Problem{Code: status.PoolDown, Subject: process, Impact: impact})
			pass(2 * reviewEvery)
		}
		r.config.Problems.Clear(status.PoolDown, process)
		pass(2 * reviewEvery)
		heard.want(t, "start card0", "begin reduces", "begin stops", "end reduces")
	})
}

// A slowObserver holds up each build for 10 s.
type slowObserver struct{ *recorder }

func (slowObserver) DatasetBegins(context.Context, string, backends.Info, int) func(error) {
	time.Sleep(10 * time.Second)
	return func(error) {}
}

func TestSerialBuildsWaitForASlowObserverOnce(t *testing.T) {
	inRig(t, fake.DatasetSpec(), 3, func(t *testing.T, r *farm) {
		r.config.Observer, r.plan.SerialDAG = slowObserver{new(recorder)}, true
		for _, card := range r.cards {
			card.LoadTime = 100 * time.Second
		}
		job := newJob(1, 0, 100)
		r.start(job)
		pass(6 * time.Minute)
		if got := r.switches[job]; !slices.Equal(got, []time.Duration{110 * time.Second, 210 * time.Second, 310 * time.Second}) {
			t.Errorf("the cards began after %v", got)
		}
	})
}
