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
func (l *link) Work(job *work.Job, dialect string) {
	s := l.source
	s.mu.Lock()
	defer s.mu.Unlock()
	previous := l.job
	l.job = job
	l.status.Dialect, l.status.JobID, l.status.LastJob = dialect, job.ID, job.Received
	l.status.Difficulty, l.status.ShareHashes = job.Difficulty, job.Target.Hashes()

	switch {
	case previous == nil:
		l.since = time.Now()
		if s.elect(); s.active != l && l.down {
			l.log.Info("the pool is back, and will be used if it stays up", "for", l.record.probation)
		}
		s.askForReview()
	case s.active == l:
		s.sink.SetJob(job)
		if job.Target != previous.Target {
			l.log.Log(context.Background(), logs.LevelRoutine, "new difficulty", "difficulty", job.Difficulty)
		}
	}
	l.log.Debug("new job", "id", job.ID, "clean", job.Clean)
}

// Judge implements [stratum.Handler].
func (l *link) Judge(v stratum.Verdict) {
	l.count(v).Judge(source.Verdict{Share: v.Share, Result: results[v.Outcome], Reason: v.Reason, Latency: v.Latency})
}

// count returns the sink, to be called without the lock.
func (l *link) count(v stratum.Verdict) source.Sink {
	l.source.mu.Lock()
	defer l.source.mu.Unlock()
	l.status.Shares[results[v.Outcome]]++
	if v.Latency > 0 {
		l.status.ShareLatency.Observe(v.Latency)
	}
	switch difficulty := v.Share.Template.Job.Difficulty; v.Outcome {
	case stratum.Accepted:
		l.stint.accepted, l.status.LastShare = true, time.Now()
		l.status.AcceptedDifficulty += difficulty
	case stratum.Rejected:
		l.status.RejectedDifficulty += difficulty
	}
	if advice := l.doctor.examine(v); advice != "" {
		l.log.Warn(advice)
	}
	return l.source.sink
}

// Hashrate implements [stratum.Handler]. A pool on probation is told nothing.
func (l *link) Hashrate() float64 {
	l.source.mu.Lock()
	active := l.source.active == l
	l.source.mu.Unlock()
	if !active {
		return 0
	}
	return l.source.sink.Hashrate()
}
