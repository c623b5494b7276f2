package failover

import (
	"context"
	"time"

	"github.com/lodeminer/lode/internal/source"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/stratum"
	"github.com/lodeminer/lode/work"
)

var results = map[stratum.Outcome]status.Result{
	stratum.Accepted: status.Accepted,
	stratum.Rejected: status.Rejected,
	stratum.Stale:    status.Stale,
	stratum.Lost:     status.Lost,
}

// Work implements [stratum.Handler].
func (e *entry) Work(job *work.Job, dialect string) {
	s := e.source
	s.mu.Lock()
	defer s.mu.Unlock()
	previous := e.job
	e.job = job
	e.status.Dialect, e.status.JobID, e.status.LastJob = dialect, job.ID, job.Received
	e.status.Difficulty, e.status.ShareHashes = job.Difficulty, job.Target.Hashes()

	switch {
	case previous == nil:
		e.since = time.Now()
		if s.selectPool(); s.active != e && e.down {
			e.log.Info("the pool is back, and will be used if it stays up", "for", e.backoff.probation)
		}
		s.requestUpdate()
	case s.active == e:
		s.sink.SetJob(job)
		if job.Target != previous.Target {
			e.log.Log(context.Background(), logs.LevelRoutine, "new difficulty", "difficulty", job.Difficulty)
		}
	}
	e.log.Debug("new job", "id", job.ID, "clean", job.Clean)
}

// Judge implements [stratum.Handler].
func (e *entry) Judge(v stratum.Verdict) {
	e.count(v).Judge(source.Verdict{Share: v.Share, Result: results[v.Outcome], Reason: v.Reason, Latency: v.Latency})
}

// count returns the sink, to be called without the lock.
func (e *entry) count(v stratum.Verdict) source.Sink {
	e.source.mu.Lock()
	defer e.source.mu.Unlock()
	e.status.Shares[results[v.Outcome]]++
	if v.Latency > 0 {
		e.status.ShareLatency.Observe(v.Latency)
	}
	switch difficulty := v.Share.Template.Job.Difficulty; v.Outcome {
	case stratum.Accepted:
		e.use.accepted, e.status.LastShare = true, time.Now()
		e.status.AcceptedDifficulty += difficulty
	case stratum.Rejected:
		e.status.RejectedDifficulty += difficulty
	}
	if advice := e.diagnosis.add(v); advice != "" {
		e.log.Warn(advice)
	}
	return e.source.sink
}

// Hashrate implements [stratum.Handler]. A pool on probation is told nothing.
func (e *entry) Hashrate() float64 {
	e.source.mu.Lock()
	active := e.source.active == e
	e.source.mu.Unlock()
	if !active {
		return 0
	}
	return e.source.sink.Hashrate()
}
