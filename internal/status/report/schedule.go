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
	last     time.Time     // the time of the last report, or of the start
	shortest time.Duration // the least wait for the next report, whatever the interval
	longest  time.Duration // the greatest wait for the next report
}

func newSchedule(shortest time.Duration) schedule { return schedule{time.Now(), shortest, firstReport} }

// left returns the time until a report is due.
func (s *schedule) left(every time.Duration) time.Duration {
	if every <= 0 {
		return math.MaxInt64
	}
	return min(max(every, s.shortest), s.longest) - time.Since(s.last)
}

// take reports whether a report is due, and if so counts it as given.
func (s *schedule) take(every time.Duration) bool {
	due := s.left(every) <= 0
	if due {
		s.last, s.longest = time.Now(), math.MaxInt64
	}
	return due
}
