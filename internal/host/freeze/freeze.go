// Package freeze tells the time in which the process runs from the time in which it
// is frozen, as by SIGSTOP or a suspend.
//
// There is one rule, [Between]: code that reads the time at least every so often has
// been frozen if two readings are further apart than that. The rule needs no
// goroutine and no shared state, so it holds under testing/synctest too, where a
// test freezes the code by letting time pass without running it.
package freeze

import "time"

// Between reports whether the process was frozen between two readings of the time,
// which are at most maxStep apart while it runs.
func Between(earlier, later time.Time, maxStep time.Duration) bool {
	return Elapsed(earlier, later) > maxStep
}

// Elapsed is later.Sub(earlier), but counts a suspend too. Only the wall clock runs
// during a suspend, and only the monotonic clock never goes back.
func Elapsed(earlier, later time.Time) time.Duration {
	return max(later.Sub(earlier), later.Round(0).Sub(earlier.Round(0)))
}
