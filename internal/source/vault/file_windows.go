package vault

import (
	"errors"
	"math"
	"os"

	"golang.org/x/sys/windows"
)

// tryLock takes the writers' lock, or returns errLocked. The system unlocks a
// file when its holder dies.
func tryLock(file *os.File) (unlock func(), err error) {
	// A locked byte cannot be read, so lock one far beyond any vault's end.
	place := &windows.Overlapped{OffsetHigh: math.MaxInt32}
	handle := windows.Handle(file.Fd())
	err = windows.LockFileEx(handle, windows.LOCKFILE_EXCLUSIVE_LOCK|windows.LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, place)
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		err = errLocked
	}
	return func() { _ = windows.UnlockFileEx(handle, 0, 1, 0, place) }, err
}

// syncFolderOf has nothing to do: on Windows, a file's sync covers its name.
func syncFolderOf(string) error { return nil }
