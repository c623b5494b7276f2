package hook

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/status"
)

// A recorder is a hook, with a timeout of 10 s, that notes when each run begins.
type recorder struct {
	*Hook

	mu    sync.Mutex
	begun []string
}

// record takes a function that stands for the program, and that no kill ends.
func record(program func()) *recorder {
	r, started := &recorder{Hook: New(slog.New(slog.DiscardHandler))}, time.Now()
	r.run = func(_ context.Context, c *call) error {
		r.mu.Lock()
		r.begun = append(r.begun, fmt.Sprint(time.Since(started), " ", c.event.name))
		r.mu.Unlock()
		program()
		return nil
	}
	r.Configure("program", 10*time.Second)
	return r
}

func (r *recorder) runs() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.begun)
}

func TestACardsEventsNeverOverlap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := record(func() { time.Sleep(8 * time.Second) })
		defer r.Close()
		card, started := backends.Info{ID: "card"}, time.Now()
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()

		r.DatasetBegins(cancelled, "ethash", card, 1)(context.Canceled)
		r.AlgorithmStarts(t.Context(), "kawpow", []backends.Info{card})
		if waited := time.Since(started); waited != 10*time.Second {
			t.Errorf("mining waited %v", waited)
		}
		r.DatasetBegins(t.Context(), "kawpow", card, 1)
		time.Sleep(time.Minute)
		if want := []string{"0s dag_begin", "8s dag_end", "16s algorithm_start", "24s dag_begin"}; !slices.Equal(r.runs(), want) {
			t.Errorf("the runs began at %q, want %q", r.runs(), want)
		}
	})
}

func TestAProgramThatCannotBeKilledHoldsUpNoEventAndNoExit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		driverReturns := make(chan struct{})
		defer close(driverReturns)
		r, started := record(func() { <-driverReturns }), time.Now()

		r.ProblemBegins("keccak", status.Problem{})
		r.ProblemEnds("keccak", status.Problem{})
		time.Sleep(12 * time.Second)
		if want := []string{"0s problem_begin", "11s problem_end"}; !slices.Equal(r.runs(), want) {
			t.Errorf("the runs began at %q, want %q", r.runs(), want)
		}
		r.Close()
		if took := time.Since(started) - 12*time.Second; took != closeWait+killWait {
			t.Errorf("closing took %v", took)
		}
	})
}

func TestProgramsThatCannotBeKilledDoNotPileUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		driverReturns := make(chan struct{})
		r := record(func() { <-driverReturns })
		defer r.Close()
		problem := func() {
			r.ProblemBegins("keccak", status.Problem{})
			time.Sleep(time.Minute)
		}

		for range maxAbandoned + 5 {
			problem()
		}
		if started := len(r.runs()); started != maxAbandoned {
			t.Errorf("%d programs were started", started)
		}
		close(driverReturns)
		synctest.Wait()
		problem()
		if started := len(r.runs()); started != maxAbandoned+1 {
			t.Errorf("once those had ended, %d more were started", started-maxAbandoned)
		}
	})
}
