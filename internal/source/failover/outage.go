package failover

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/lodeminer/lode/internal/status"
)

// retryTime is how long attempts to connect again may fail before that is a problem.
const retryTime = time.Second

// An outage is a time in which a pool gives no work. It goes on through
// connections that are dropped as soon as they have given a job.
type outage struct {
	since    time.Time // by the system's clock
	due      time.Time // when it is a problem, if the pool has no job then
	reported bool
	err      error // the latest
}

// noteOutage takes the end of a connection, and the pause before the next.
func (e *entry) noteOutage(now time.Time, err error, pause time.Duration) {
	switch o := e.outage; {
	case o == nil && e.job == nil:
		e.outage = &outage{since: time.Now(), reported: true}
	case o == nil:
		e.outage = &outage{since: time.Now(), due: now.Add(pause + connectTime)}
	case o.due.Sub(now) > retryTime:
		o.due = now.Add(retryTime)
	}
	e.outage.err = err
}

// reviewOutage makes a problem of an outage that lasts, and ends one that is over.
func (e *entry) reviewOutage(now time.Time) {
	switch {
	case e.outage == nil:
	case e.job == nil:
		e.outage.reported = e.outage.reported || !now.Before(e.outage.due)
	case e.use.accepted || now.Sub(e.since) >= briefUse:
		e.outage = nil
	}
}

// reconnecting reports whether the pool has lost its connection so lately that
// this is no problem yet.
func (e *entry) reconnecting() bool { return e.outage != nil && !e.outage.reported }

// outageReported reports whether the pool has given no work for long enough that
// this is a problem.
func (e *entry) outageReported() bool { return e.outage != nil && e.outage.reported }

var outageCures = map[status.Code]string{
	status.PoolDown:         "Check the pool's URL, the network and the pool's status page.",
	status.PoolSilent:       "Check the network, and that the URL has the pool's port for this algorithm.",
	status.PoolLoginRefused: "Check the wallet or account (-u) and the password (-p).",
}

func (o *outage) problem(noun string) status.Problem {
	code := codeOf(o.err)
	problem := status.Problem{Code: code, Since: o.since, Text: fmt.Sprintf("There is no work from this %s: %v.", noun, o.err), Cure: outageCures[code]}
	if known, ok := errors.AsType[*ConnectionError](o.err); ok {
		problem.Cure = cmp.Or(known.Cure, problem.Cure)
	}
	return problem
}

// unansweredConnections in a row that lose shares, with no answer to any, are a problem.
const unansweredConnections = 2

// A silence is a run of connections that gave jobs and answered no share.
type silence struct {
	connections int
	since       time.Time // by the system's clock
}

func (s *silence) add() {
	if s.connections++; s.connections == 1 {
		s.since = time.Now()
	}
}

func (s *silence) problem() status.Problem {
	return status.Problem{
		Code: status.PoolSilent, Since: s.since,
		Text: "The pool gives jobs, but answers no share.",
		Cure: "Check the pool's status page, and name a backup with a second -o.",
	}
}
