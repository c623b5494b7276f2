package failover

import (
	"fmt"
	"time"

	"github.com/lodeminer/lode/internal/status"
)

const (
	// A period is judged once it has both periodShares and periodTime.
	periodShares = 30
	periodTime   = 30 * time.Second
	// A problem begins with a period in which manyLosses of the shares were
	// lost, and at least minLosses. It ends with a period under half that part.
	manyLosses = 0.1
	minLosses  = 5
)

// A lossRate follows what part of a pool's shares have one bad result. It
// leaves out each period's longest run of them, so that one burst is no problem.
type lossRate struct {
	began           time.Time
	shares, losses  int
	run, longestRun int
	reason          string // the reason for the latest loss

	since       time.Time // by the system's clock; zero unless it is a problem
	part        float64   // the part of the last period's shares that were lost
	shownReason string
}

func (r *lossRate) add(now time.Time, lost bool, reason string) {
	if r.shares++; r.shares == 1 {
		r.began = now
	}
	if lost {
		r.losses, r.run, r.reason = r.losses+1, r.run+1, reason
		r.longestRun = max(r.longestRun, r.run)
	} else {
		r.run = 0
	}
	if r.shares >= periodShares && now.Sub(r.began) >= periodTime {
		r.endPeriod()
	}
}

func (r *lossRate) endPeriod() {
	losses := r.losses - r.longestRun
	switch part := float64(losses) / float64(r.shares); {
	case part < manyLosses/2:
		r.since = time.Time{}
	case part >= manyLosses && losses >= minLosses && r.since.IsZero():
		r.since = time.Now()
	}
	*r = lossRate{since: r.since, part: float64(r.losses) / float64(r.shares), shownReason: r.reason}
}

func (r *lossRate) high() bool { return !r.since.IsZero() }

func (r *lossRate) rejectsProblem() status.Problem {
	return status.Problem{
		Code: status.PoolManyRejects, Impact: status.Reduces, Since: r.since,
		Text: fmt.Sprintf("The pool rejects %.0f%% of the shares%s.", 100*r.part, saying(r.shownReason)),
		Cure: "The shares were verified before they were sent, so check any -f or -m, and ask the pool.",
	}
}

func (r *lossRate) staleProblem() status.Problem {
	return status.Problem{
		Code: status.PoolManyStale, Impact: status.Reduces, Since: r.since,
		Text: fmt.Sprintf("%.0f%% of the shares are stale.", 100*r.part),
		Cure: "Use a nearer server of the pool, check the network, and lower any --intensity or -t.",
	}
}
