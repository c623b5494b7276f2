package logs

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// isJournal reports whether a file is the stream that systemd made for the journal.
// The variable alone does not tell, since a child whose output goes elsewhere inherits it.
func isJournal(file *os.File) bool {
	var stat unix.Stat_t
	return unix.Fstat(int(file.Fd()), &stat) == nil && os.Getenv("JOURNAL_STREAM") == fmt.Sprintf("%d:%d", stat.Dev, stat.Ino)
}
