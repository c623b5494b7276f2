package watchdog

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func cancelledAtOnce(ctx context.Context, _ *Heartbeat) error {
	<-ctx.Done()
	return ctx.Err()
}

// lingers returns a task that goes on for a while after it has been cancelled.
func lingers(while time.Duration) Task {
	return Task{"searching", 15 * time.Second, func(ctx context.Context, _ *Heartbeat) error {
		<-ctx.Done()
		time.Sleep(while)
		return nil
	}}
}

func TestRunSaysWhetherTheDeviceIsFree(t *testing.T) {
	fails := func(context.Context, *Heartbeat) error { return errors.New("fell off the bus") }
	panics := func(context.Context, *Heartbeat) error { panic("crashed") }
	for name, test := range map[string]struct {
		first   func(context.Context, *Heartbeat) error
		lingers time.Duration
		want    string
		after   time.Duration
	}{
		"a cancellation waits for the other task": {cancelledAtOnce, 3 * time.Second, "context canceled", 4 * time.Second},
		"a hang after a cancellation is noticed":  {cancelledAtOnce, time.Hour, "hung for 15s while searching", 16 * time.Second},
		"a failure comes at once":                 {fails, 3 * time.Second, "loading: fell off the bus", 0},
		"a panic is a failure":                    {panics, 3 * time.Second, "panicked while loading: crashed", 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithCancel(t.Context())
				time.AfterFunc(time.Second, cancel)
				var w Watchdog
				began := time.Now()
				err := w.Run(ctx, Task{"loading", time.Minute, test.first}, lingers(test.lingers))
				if err == nil || !strings.Contains(err.Error(), test.want) || time.Since(began) != test.after {
					t.Errorf("got %v after %v", err, time.Since(began))
				}
				if w.Wait(); time.Since(began) < test.lingers {
					t.Errorf("Wait returned after %v", time.Since(began))
				}
			})
		})
	}
}

func TestATaskThatBeatsOrIsSuspendedMayTakeAnyTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		err := new(Watchdog).Run(t.Context(), Task{"building", 5 * time.Second, func(_ context.Context, heart *Heartbeat) error {
			for range 100 {
				time.Sleep(4 * time.Second)
				heart.Beat()
			}
			heart.Suspend()
			time.Sleep(time.Hour)
			return nil
		}})
		if err != nil {
			t.Error(err)
		}
	})
}
