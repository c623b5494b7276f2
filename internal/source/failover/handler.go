package failover

import (
	"context"
	"time"

	"github.com/lodeminer/lode/internal/source"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/work"
)

// Work implements [Handler].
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
			e.log.Info("the pool is back, and will be used if it stays up", "for", e.backoff.upFor)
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

// Judge implements [Handler].
func (e *entry) Judge(v source.Verdict) {
	e.count(v).Judge(v)
}

// count returns the sink, to be called without the lock.
func (e *entry) count(v source.Verdict) source.Sink {
	e.source.mu.Lock()
	defer e.source.mu.Unlock()
	e.status.Shares[v.Result]++
	if v.Latency > 0 {
		e.status.ShareLatency.Observe(v.Latency)
	}
	switch difficulty := v.Share.Template.Job.Difficulty; v.Result {
	case status.Accepted:
		e.use.accepted, e.status.LastShare = true, time.Now()
		e.status.AcceptedDifficulty += difficulty
	case status.Rejected:
		e.status.RejectedDifficulty += difficulty
	}
	if advice := e.diagnosis.add(v); advice != "" {
		e.log.Warn(advice)
	}
	return e.source.sink
}

// Hashrate implements [Handler]. A pool that is not being mined is told 0.
func (e *entry) Hashrate() float64 {
	e.source.mu.Lock()
	active := e.source.active == e
	e.source.mu.Unlock()
	if !active {
		return 0
	}
	return e.source.sink.Hashrate()
}
