package stratum

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"github.com/lodeminer/lode/work"
)

// jobState is a session's record of the pool's jobs.
type jobState struct {
	job        *work.Job // the last job given to the miner
	earlyJob   *work.Job // the last job that came before the login
	lastJob    time.Time // when the pool last sent a job, by the session's clock
	liveSince  time.Time // when the last clean job was received
	bits       blockBits // the target of the last job's block, if the pool has stated it
	atNode     bool      // the jobs come from a node, so each has its block's target
	numericIDs bool      // the pool writes job ids as numbers
	jobFault   error     // why the last job was ignored, if it was
	onFirstJob func()    // may be nil
}

// latestJob returns the last job that the pool sent, or nil.
func (j *jobState) latestJob() *work.Job { return cmp.Or(j.earlyJob, j.job) }

func (j *jobState) isLive(job *work.Job) bool { return !job.Received.Before(j.liveSince) }

// jobIDParam returns the id of a share's job, as the pool writes it.
func (j *jobState) jobIDParam(share work.Share) []json.RawMessage {
	id := json.RawMessage(share.Template.Job.ID)
	if j.numericIDs && isNumber(id) && json.Valid(id) {
		return []json.RawMessage{id}
	}
	return quoted(share.Template.Job.ID)
}

// issue takes a job from the pool, at the difficulty that is now in force.
func (s *session) issue(id jobID, job work.Job) {
	job.ID, s.numericIDs, s.lastJob, s.jobFault = id.text, id.numeric, s.now(), nil
	s.issueAt(job, s.next)
}

// refuseJob notes the fault of a job, and returns it. Until a good job has come, the
// likeliest cause is a pool of another algorithm.
func (s *session) refuseJob(fault error) error {
	if s.latestJob() == nil {
		fault = doubtAlgorithm(fault)
	}
	s.jobFault = fault
	s.suspectDialect(fmt.Errorf("it sent a job, but %w", fault))
	return fault
}

// failForNoJob ends a session that has waited too long for a job that it can mine.
func (s *session) failForNoJob(what string, limit time.Duration) {
	if s.jobFault != nil {
		s.fail(fmt.Errorf("%w; in its last, %w", &timeoutError{"sent no usable job", limit}, s.jobFault))
	}
	s.fail(&timeoutError{what, limit})
}

// reissue gives out the latest job again with another target. Its search goes on
// where it stopped, since the [work.Manager] knows a job by its content.
func (s *session) reissue(target shareTarget) {
	if latest := s.latestJob(); latest != nil && latest.Target != target.target {
		job := *latest
		job.Clean = false
		s.issueAt(job, target)
	}
}

// issueAt holds a job back until the login, since its shares would be refused.
func (s *session) issueAt(job work.Job, target shareTarget) {
	s.current = target
	job.Connection, job.Target, job.Difficulty = s.connection, target.target, target.difficulty
	job.WholeBlock = s.atNode || s.bits.matches(job.Target)
	if s.loggedIn.IsZero() {
		s.earlyJob = &job
	} else {
		s.publish(&job)
	}
}

func (s *session) publish(job *work.Job) {
	job.Received = time.Now()
	if s.job != nil && !job.Received.After(s.job.Received) {
		job.Received = s.job.Received.Add(1) // the queue orders jobs by it
	}
	if job.Clean = job.Clean || s.job == nil || ends(job, s.job); job.Clean {
		s.liveSince = job.Received
	}
	if s.job == nil && s.onFirstJob != nil {
		s.onFirstJob()
	}
	s.job, s.earlyJob = job, nil
	s.startJob(s.dialect, job)
}

// ends reports whether a job makes the last job's shares stale, whatever its
// flag says: it has another epoch, or takes over the id for other work.
func ends(job, last *work.Job) bool {
	return job.Epoch != last.Epoch || job.ID == last.ID && job.Space.Key() != last.Space.Key()
}
