package paid

import "time"

const (
	backlogTrial = 2 * time.Second
	// vardiffTime is how long a pool gets to end a proved backlog by raising the difficulty.
	vardiffTime = 90 * time.Second
)

// A backlog follows the time that is lost because a pool takes shares more slowly than
// they are found.
type backlog struct {
	test    Test
	account Account
	age     time.Duration // how long the test has been short in this stay at the pool
	lasting bool          // The pool has had vardiffTime, and has not ended the backlog.
}

// add reports whether a span of time proves a lasting backlog.
func (b *backlog) add(span time.Duration, lost bool) (proved bool) {
	var losses Losses
	if lost {
		losses = Whole(NoJob)
	}
	b.account.AddTime(losses, span, poolMemory)
	proved = b.test.AddTrials(poolLosses, span.Seconds()/backlogTrial.Seconds(), losses[NoJob], backlogTrial)
	if !b.test.Short() {
		b.age, b.lasting = 0, false
	}
	proved = proved && b.age >= vardiffTime
	b.lasting = b.lasting || proved
	return proved
}
