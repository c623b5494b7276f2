package vault

import (
	"errors"
	"os"
	"time"
)

const (
	// lockWait is far longer than another miner takes to add a coin.
	lockWait = time.Second
	// briefLockWait is for the start and the end of a run, which must not hang.
	briefLockWait = 250 * time.Millisecond
	// lockPoll is the time between attempts. A blocking lock cannot be given up.
	lockPoll = 2 * time.Millisecond
)

var errLocked = errors.New("another process holds it")

// lock takes the writers' lock, or returns errLocked after a time.
func lock(file *os.File, wait time.Duration) (unlock func(), err error) {
	for deadline := time.Now().Add(wait); ; time.Sleep(lockPoll) {
		if unlock, err = tryLock(file); !errors.Is(err, errLocked) || !time.Now().Before(deadline) {
			return unlock, err
		}
	}
}
