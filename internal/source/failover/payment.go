package failover

import (
	"fmt"
	"time"

	"github.com/lodeminer/lode/internal/status"
)

const (
	// A pool does not pay once it has refused unpaidShares in a row, over at
	// least unpaidTime. The time lets a burst of stale shares at a new block
	// pass. Half of each confirms it after a new login.
	unpaidShares = 10
	unpaidTime   = 8 * time.Second

	// A pool that a new login does not cure is suspended, for a time that
	// doubles with each suspension.
	firstSuspension = 20 * time.Second
	maxSuspension   = 20 * time.Minute
)

// A payment follows whether a pool accepts any shares. Each run of refusals
// ends its connection, and each run but the first also suspends the pool: it is
// then mined only if no other gives work, and stays logged in meanwhile.
type payment struct {
	refusals     int // in a row, on any connections
	firstRefusal time.Time
	reason       string // the pool's words for the last

	runs           int       // of refusals, since the pool last paid for steadyUse
	paidSince      time.Time // its first accepted share after the last run
	unpaidSince    time.Time // by the system's clock; zero if it has paid since the last run
	suspension     time.Duration
	suspendedUntil time.Time
}

func (p *payment) unpaid() bool { return !p.unpaidSince.IsZero() }

// failing reports whether the pool has been suspended, and has not paid since.
func (p *payment) failing() bool { return p.unpaid() && p.runs > 1 }

func (p *payment) suspended(now time.Time) bool { return now.Before(p.suspendedUntil) }

func (p *payment) accepted(now time.Time) {
	if p.unpaid() {
		p.paidSince = now
	}
	if now.Sub(p.paidSince) >= steadyUse {
		p.runs, p.suspension = 0, 0
	}
	p.refusals, p.unpaidSince, p.suspendedUntil = 0, time.Time{}, time.Time{}
}

// refused reports whether the connection is to be ended.
func (p *payment) refused(now time.Time, reason string) bool {
	if p.refusals++; p.refusals == 1 {
		p.firstRefusal = now
	}
	p.reason = reason
	shares, lasting := unpaidShares, unpaidTime
	if p.unpaid() {
		shares, lasting = shares/2, lasting/2
	}
	if p.refusals < shares || now.Sub(p.firstRefusal) < lasting || p.suspended(now) {
		return false
	}

	if !p.unpaid() {
		p.unpaidSince = time.Now().Add(-now.Sub(p.firstRefusal))
	}
	if p.runs++; p.runs > 1 {
		p.suspension = min(max(2*p.suspension, firstSuspension), maxSuspension)
		p.suspendedUntil = now.Add(p.suspension)
	}
	p.refusals = 0
	return true
}

func (p *payment) problem() status.Problem {
	return status.Problem{
		Code: status.PoolNotPaying, Since: p.unpaidSince,
		Text: "The pool refuses every share" + saying(p.reason) + ".",
		Cure: "Check the pool's status page and your account there, and name a backup with a second -o.",
	}
}

// saying quotes a pool's reason at the end of a sentence, if it gave one.
func saying(reason string) string {
	if reason == "" {
		return ""
	}
	return fmt.Sprintf(", saying %q", reason)
}
