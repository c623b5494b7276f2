package miner

import (
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/work"
)

const (
	// noWorkAfter is when a lack of jobs that nothing explains becomes a problem.
	noWorkAfter = 45 * time.Second
	// exhaustedLasts is how long the problem outlasts the last job that ran out.
	exhaustedLasts = time.Minute
)

var process = status.Subject{Kind: status.OfProcess}

// Review brings the miner's problems up to date, given whether some other problem
// explains a lack of jobs. One goroutine calls it every second or so.
func (m *Miner) Review(explained bool) {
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
