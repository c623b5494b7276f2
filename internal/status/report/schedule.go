package report

import (
	"math"
	"time"
)

// firstReport is how soon the first report comes, however long the interval.
const firstReport = 5 * time.Second

// A schedule says when a report is due. Its methods take the interval, because a
// reload may change it. An interval of 0 means never.
type schedule struct {
	last  time.Time     // of the last report, or of the start
	limit time.Duration // on the wait for the next report
}

func newSchedule() schedule { return schedule{time.Now(), firstReport} }

// left returns the time until a report is due.
func (s *schedule) left(every time.Duration) time.Duration {
	if every <= 0 {
		return math.MaxInt64
	}
	return min(every, s.limit) - time.Since(s.last)
}

// take reports whether a report is due, and if so counts it as given.
func (s *schedule) take(every time.Duration) bool {
	due := s.left(every) <= 0
	if due {
		*s = schedule{time.Now(), math.MaxInt64}
	}
	return due
}
