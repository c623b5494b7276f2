package stratum

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/lodeminer/lode/internal/status"
)

func TestZeroOptionsMineBitcoinWithTheUsualTimeouts(t *testing.T) {
	for limit, steps := range map[time.Duration]int{10 * time.Second: 0, 30 * time.Second: 1, 180 * time.Second: 2} {
		synctest.Test(t, func(t *testing.T) {
			pool, _ := ParseURL("wallet@h:1")
			r := new(recorder)
			client, err := NewClient(pool, Options{}, r)
			if err != nil {
				t.Fatal(err)
			}
			k := testSessionIn(t, client, r, client.candidates[0])
			k.wantParams("mining.subscribe", `["lode"]`)
			if steps > 0 {
				k.answer("mining.subscribe", subscribed)
				k.answer("mining.authorize", "true")
			}
			if steps > 1 {
				k.hear(notify("1", true))
				if want := miningV1(t).job; k.job.Target != want.Target || k.job.Space.Key() != want.Space.Key() {
					t.Errorf("got %+v, want %+v", k.job, want)
				}
			}
			k.wait(limit - time.Second)
			k.wantAlive()
			k.wait(time.Second)
			wantError(t, k.end, limit.String())
		})
	}
}

// Verdicts are counted in a snapshot under their outcome's name.
func TestOutcomesAreSpelledAsResults(t *testing.T) {
	for outcome, want := range map[Outcome]status.Result{
		Accepted: status.Accepted, Rejected: status.Rejected, Stale: status.Stale, Lost: status.Lost,
	} {
		if status.Result(outcome) != want {
			t.Errorf("%q is not %q", outcome, want)
		}
	}
}
