package failover

import (
	"errors"
	"math/rand/v2"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/stratum"
)

const (
	// The pause before another attempt doubles with each failure in a row. It is
	// longer after a refused login, since pools ban miners that try too often.
	firstPause      = 125 * time.Millisecond
	firstLoginPause = 10 * time.Second
	maxLoginPause   = 20 * time.Second

	// A connection that was mined on for briefUse and then dropped resets the pause
	// even without a share: at a real difficulty, shares are rarer. After steadyUse it
	// also counts as having worked.
	briefUse  = time.Second
	steadyUse = time.Minute

	// maxRedirects is how many may follow each other without good work.
	maxRedirects = 3
)

// A use is the time for which one connection has had the devices.
type use struct {
	began    time.Time // zero if it has not had them
	accepted bool      // the pool has accepted a share
	lost     bool      // a share has gone unpaid
	refused  bool      // the pool has answered such a share
}

func (u use) lasted(now time.Time, d time.Duration) bool {
	return !u.began.IsZero() && now.Sub(u.began) >= d
}

// A backoff decides, from how a pool's connections have ended, how long to wait
// before the next.
type backoff struct {
	retryPause time.Duration // as configured

	failures  int // connections in a row that did no good work
	attempts  int // the failures that count towards Config.Attempts
	redirects int // in a row
}

// next takes the end of a connection. It returns the pause before the next,
// and whether to count the pool as down meanwhile.
func (b *backoff) next(now time.Time, u use, err error) (pause time.Duration, down bool) {
	good := u.accepted || u.lasted(now, steadyUse)
	worked := (good || u.lasted(now, briefUse)) && !isTimeout(err)
	if good {
		b.failures, b.attempts, b.redirects = 0, 0, 0
	} else if worked {
		b.failures, b.attempts = 0, 0
	}
	redirect, redirected := errors.AsType[*stratum.RedirectError](err)
	if !redirected {
		b.redirects = 0
	} else if b.redirects++; b.redirects <= maxRedirects {
		return redirect.Wait, false
	}

	if !good {
		b.failures++
	}
	if !good && !u.refused { // a pool that hangs up after refusing shares counts as not paying instead
		b.attempts++
	}
	// A pool that worked and hung up is likely to be back at once, and the measure
	// judges it if it does that too often. A pool that fell silent may well log the
	// miner in and do the same again.
	return b.pause(err), !worked || redirected
}

// pause has jitter, so that a farm's rigs do not all connect at the same moment.
func (b *backoff) pause(err error) time.Duration {
	pause, limit := firstPause, b.retryPause
	if codeOf(err) == status.PoolLoginRefused {
		pause, limit = firstLoginPause, max(limit, maxLoginPause)
	}
	for n := 1; n < b.failures && pause < limit; n++ {
		pause *= 2
	}
	pause = min(pause, limit)
	return pause - rand.N(pause/2+1)
}

func isTimeout(err error) bool {
	var silence interface{ Timeout() bool }
	return errors.As(err, &silence) && silence.Timeout()
}

func codeOf(err error) status.Code {
	if known, ok := errors.AsType[*ConnectionError](err); ok {
		return known.Code
	}
	if errors.Is(err, stratum.ErrLogin) {
		return status.PoolLoginRefused
	}
	if isTimeout(err) {
		return status.PoolSilent
	}
	return status.PoolDown
}
