package failover

import (
	"context"
	"time"

	"github.com/lodeminer/lode/internal/source"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/internal/status/reject"
	"github.com/lodeminer/lode/stratum"
	"github.com/lodeminer/lode/work"
)

// Work implements [stratum.Handler].
func (e *entry) Work(job *work.Job, dialect string) {
	s := e.source
	s.mu.Lock()
	defer s.mu.Unlock()
	previous := e.job
	if previous == nil && !e.status.LastJob.IsZero() {
		e.status.Reconnects++
	}
	e.job = job
	e.status.Dialect, e.status.JobID, e.status.LastJob = dialect, job.ID, job.Received
	e.status.Difficulty, e.status.ShareHashes = job.Difficulty, job.Target.Hashes()

	switch {
	case previous == nil:
		e.since = s.clock.Now()
		if s.selectPool(e.since); s.active != e && e.down && !e.payment.failing() {
			e.log.Info("the "+e.noun()+" is back, and will be used if it stays up", "for", e.backoff.upFor)
		}
		s.requestUpdate()
	case s.active == e:
		s.sink.SetJob(job)
		if job.Target != previous.Target && e.node == nil {
			e.log.Log(context.Background(), logs.LevelRoutine, "new difficulty", "difficulty", logs.NewDifficulty(e.source.config.Rules, job.Difficulty))
		}
	}
	e.log.Debug("new job", "id", job.ID, "clean", job.Clean)
}

// Judge implements [stratum.Handler].
func (e *entry) Judge(v stratum.Verdict) {
	e.count(v).Judge(v)
}

// count adds a verdict to the pool's record. It returns the sink, which must be
// called without the lock.
func (e *entry) count(v stratum.Verdict) source.Sink {
	e.source.mu.Lock()
	defer e.source.mu.Unlock()
	e.status.Shares[status.Result(v.Outcome)]++
	if v.Latency > 0 {
		e.status.ShareLatency.Observe(v.Latency)
	}
	switch difficulty := v.Share.Template.Job.Difficulty; v.Outcome {
	case stratum.Accepted:
		e.status.LastShare = time.Now()
		e.status.AcceptedDifficulty += difficulty
	case stratum.Rejected:
		e.status.RejectedDifficulty += difficulty
		e.status.Rejects[reject.Classify(v.Reason).Reason]++
	}
	if !v.Corrected && v.Share.Template.Job.Connection == e.connection() && e.hangUp != nil {
		e.observe(e.source.clock.Now(), v)
	}
	return e.source.sink
}

// observe takes the verdict on a share of the present connection as a symptom.
func (e *entry) observe(now time.Time, v stratum.Verdict) {
	switch {
	case v.Outcome == stratum.Lost:
		e.use.lost = true
		return
	case v.Outcome == stratum.Accepted:
		e.use.accepted, e.use.lost, e.silence = true, false, silence{}
		e.payment.accepted(now)
	case v.Outcome == stratum.Rejected, v.Latency > 0: // a stale share with no latency was never sent
		e.use.refused, e.use.lost, e.silence = true, false, silence{}
		if e.payment.refused(now, v.Reason) {
			e.logInAgain(now)
		}
	}
	if e.node != nil {
		return // it reports each bad block itself, and its stale shares are finds on a solved parent
	}
	e.diagnosis.add(now, e.source.config.Rules, v, e.status.Shares[status.Accepted] > 0)
	if e.payment.unpaid() {
		e.rejects, e.stale = lossRate{}, lossRate{} // these shares are another problem's
		return
	}
	e.rejects.add(now, v.Outcome == stratum.Rejected, v.Reason)
	e.stale.add(now, v.Outcome == stratum.Stale, v.Reason)
}

// logInAgain ends the connection of a pool that does not pay.
func (e *entry) logInAgain(now time.Time) {
	if e.payment.suspended(now) {
		e.log.Info("the pool still does not pay: any other comes first", "for", e.payment.suspension)
	} else {
		e.log.Info("logging in again")
	}
	e.hangUp()
	e.hangUp = nil
	e.source.requestUpdate()
}

// Hashrate implements [stratum.Handler]. A pool that is not being mined is told 0.
func (e *entry) Hashrate() float64 {
	e.source.mu.Lock()
	active := e.source.active == e
	e.source.mu.Unlock()
	if !active {
		return 0
	}
	return e.source.sink.Hashrate()
}
