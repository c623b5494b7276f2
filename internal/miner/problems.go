package miner

import (
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/paid"
	"github.com/lodeminer/lode/work"
)

const (
	// noWorkAfter is when a lack of jobs that nothing explains becomes a problem.
	noWorkAfter = 45 * time.Second
	// exhaustedLasts is how long the problem outlasts the last job that ran out.
	exhaustedLasts = time.Minute
	// backlogTrial is how many reviews make one trial, since one wait may span them all.
	backlogTrial = 2
)

// waitingLanes is the part of their time that lanes spend handing over shares.
var waitingLanes = paid.Hypotheses{Healthy: 0.05, Short: [...]float64{0.2, 0.5, 0.99}}

var process = status.Subject{Kind: status.OfProcess}

// Review brings the miner's problems up to date, given whether some other problem
// explains a lack of jobs. One goroutine calls it every second or so.
func (m *Miner) Review(explained bool) {
	m.reviewBacklog()
	job, _ := m.Job()
	if job != nil && job == m.exhausted.Load() {
		m.noteExhausted(job)
	}
	if job != nil || explained {
		m.lastOccupied = time.Now()
		m.problems.Clear(status.NoWork, process)
	} else if time.Since(m.lastOccupied) >= noWorkAfter {
		m.problems.Raise(status.Problem{
			Code: status.NoWork, Subject: process, Impact: status.Stops, Since: m.lastOccupied,
			Text: "There is no job to mine.",
			Cure: "Check the pool; -P shows what it sends.",
		})
	}
}

func (m *Miner) noteExhausted(job *work.Job) {
	m.exhausted.Store(job)
	m.problems.RaiseFor(exhaustedLasts, status.Problem{
		Code: status.WorkExhausted, Subject: process, Impact: status.Reduces,
		Text: "The devices search all of a job before the pool sends the next, and then wait.",
		Cure: "Use a port of the pool that is meant for faster rigs, or run one lode for each card.",
	})
}

// reviewBacklog samples how many lanes wait for the source. A backlog is no reason to
// leave a pool, since a new connection would start again from its lowest difficulty.
func (m *Miner) reviewBacklog() {
	var waiting, devices float64
	for searcher := range m.searchers.Range {
		if s := searcher.(*Searcher); s.Working() {
			waiting, devices = waiting+s.Waiting(), devices+1
		}
	}
	m.backlog.AddTrials(waitingLanes, 1.0/backlogTrial, waiting/max(devices, 1), backlogTrial*time.Second)
	if !m.backlog.Short() {
		m.problems.Clear(status.ShareBacklog, process)
		return
	}
	m.problems.Raise(status.Problem{
		Code: status.ShareBacklog, Subject: process, Impact: status.Reduces,
		Text: "The devices find shares faster than the pool takes them, and then wait.",
		Cure: "Use a port of the pool with a higher difficulty, or another pool.",
	})
}

// Backlogged reports whether the source may be setting the devices' pace. Only the
// goroutine that calls [Miner.Review] may call it.
func (m *Miner) Backlogged() bool { return m.backlog.Suspect() }
