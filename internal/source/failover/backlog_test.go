package failover

import (
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/status"
)

// slowCheck is the time that a slow pool takes over each share.
const slowCheck = second / 5

func TestPoolThatTakesSharesTooSlowlyIsNotAccusedOfRefusingThem(t *testing.T) {
	for shareInterval, within := range map[time.Duration]time.Duration{
		slowCheck / 20: 2 * time.Minute, slowCheck / 4: 3 * time.Minute, slowCheck * 2 / 3: 5 * time.Minute,
	} {
		r := simulate(t, 1, shareInterval, 8*time.Minute, []mood{{CheckTime: slowCheck}})
		if p, logins := r.problems, r.entries[0].connections; len(p) != 1 || p[0].Code != status.PoolBacklog || p[0].at > within || logins != 1 {
			t.Errorf("with a share every %v and %d logins, the problems were %+v", shareInterval, logins, p)
		}
	}
}

func TestPoolThatTakesSharesTooSlowlyIsLeftForABackup(t *testing.T) {
	r := simulate(t, 1, slowCheck/4, 4*time.Hour, []mood{{CheckTime: slowCheck}}, []mood{{Difficulty: 100}})
	if part, _ := paidIn(r.minutes); part < 0.9 {
		t.Errorf("%.2f was paid, with moves at %v", part, r.moves)
	}
}

func TestPoolHasTimeToEndABacklogByRaisingTheDifficulty(t *testing.T) {
	mends := mood{CheckTime: slowCheck, RaiseAfter: 90 * second}
	if r := simulate(t, 1, slowCheck/20, 5*time.Minute, []mood{mends}, []mood{{}}); len(r.moves)+len(r.problems) > 0 {
		t.Errorf("there were moves at %v, and the problems %+v", r.moves, r.problems)
	}
}

func TestPoolHasThatTimeAgainAtEachReturn(t *testing.T) {
	moods := []mood{{Lasts: 10 * time.Minute, CheckTime: slowCheck}, {CheckTime: slowCheck, RaiseAfter: time.Minute}}
	r := simulate(t, 1, slowCheck/4, 30*time.Minute, moods, []mood{{Difficulty: 100}})
	if len(r.moves) == 0 || r.pool != 1 || r.minutes[29].problem {
		t.Errorf("the rig ends at pool %d, after moves at %v and the problems %+v", r.pool, r.moves, r.problems)
	}
}

func TestBacklogHidesNoOtherFault(t *testing.T) {
	for code, m := range map[status.Code]mood{
		status.PoolSilent:      {Ignored: 1},
		status.PoolNotPaying:   {CheckTime: slowCheck, Rejected: 1, Reason: "Account suspended"},
		status.PoolManyRejects: {CheckTime: slowCheck, Rejected: 0.3},
	} {
		if r := simulate(t, 1, slowCheck/4, 5*time.Minute, []mood{m}); len(r.problems) != 1 || r.problems[0].Code != code {
			t.Errorf("want %s, got %+v", code, r.problems)
		}
	}
}
