package vault

import (
	"math"
	"os"

	"golang.org/x/sys/windows"
)

// lock waits until no other writer has the file. The system unlocks it when its
// holder dies.
func lock(file *os.File) (unlock func(), err error) {
	// A locked byte cannot be read, so lock one far beyond any vault's end.
	place := &windows.Overlapped{OffsetHigh: math.MaxInt32}
	handle := windows.Handle(file.Fd())
	err = windows.LockFileEx(handle, windows.LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, place)
	return func() { _ = windows.UnlockFileEx(handle, 0, 1, 0, place) }, err
}

// syncFolderOf has nothing to do: on Windows, a file's sync covers its name.
func syncFolderOf(string) error { return nil }
