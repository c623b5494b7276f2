package failover

import (
	"errors"
	"math/rand/v2"
	"time"

	"github.com/lodeminer/lode/stratum"
)

const (
	// The pause before another attempt doubles with each failure in a row.
	firstPause      = 125 * time.Millisecond
	firstLoginPause = 10 * time.Second
	lastLoginPause  = 20 * time.Second

	// A connection that was mined on for briefUse, and then dropped, starts the
	// pauses afresh: at a real difficulty, it may well have had no share.
	briefUse = time.Second
	// steadyUse is how long a pool must be mined on to count as steady.
	steadyUse = time.Minute
	// A pool that wins the miner back and soon fails has its probation doubled,
	// up to so many return delays: many more if it only swallowed the shares.
	unsteadyDelays = 2
	wastefulDelays = 60

	// maxRedirects is how many redirects in a row may pass without good work.
	maxRedirects = 3
)

// A use is the time for which one connection has had the devices.
type use struct {
	began    time.Time // zero if it has not had them
	wonBack  bool      // from a backup that was working
	accepted bool      // a share was
}

func (s use) lasted(d time.Duration) bool { return !s.began.IsZero() && time.Since(s.began) >= d }

// A backoff is how a pool has behaved, and so how far it is trusted.
type backoff struct {
	retryPause, returnDelay time.Duration

	failures  int // connections in a row that did no good work
	redirects int
	probation time.Duration // how long it must stay up after being down
}

// close takes the end of a connection. It returns the pause before the next,
// and whether to count the pool as down meanwhile.
func (r *backoff) close(s use, err error) (pause time.Duration, down bool) {
	steady := s.lasted(steadyUse)
	good := steady || s.accepted
	if good {
		r.failures, r.redirects = 0, 0
	} else if s.lasted(briefUse) && !isTimeout(err) {
		r.failures = 0
	}
	redirect, redirected := errors.AsType[*stratum.RedirectError](err)
	if !redirected {
		r.redirects = 0
	} else if r.redirects++; r.redirects <= maxRedirects {
		return redirect.Wait, false
	}

	switch {
	case steady:
		r.probation = r.returnDelay
	case s.wonBack && !good && isTimeout(err):
		r.probation = min(2*r.probation, wastefulDelays*r.returnDelay)
	case s.wonBack:
		r.probation = min(2*r.probation, unsteadyDelays*r.returnDelay)
	}
	if !good {
		r.failures++
	}
	// A pool that worked and hung up is likely to be back at once. One that
	// fell silent may well log the miner in and do the same again.
	return r.backOff(err), !good || isTimeout(err)
}

// backOff returns a pause with jitter, so that a farm does not return as one.
func (r *backoff) backOff(err error) time.Duration {
	pause, limit := firstPause, r.retryPause
	if errors.Is(err, stratum.ErrLogin) {
		pause, limit = firstLoginPause, max(limit, lastLoginPause)
	}
	for n := 1; n < r.failures && pause < limit; n++ {
		pause *= 2
	}
	pause = min(pause, limit)
	return pause - rand.N(pause/2+1)
}

func isTimeout(err error) bool {
	var silence interface{ Timeout() bool }
	return errors.As(err, &silence) && silence.Timeout()
}
