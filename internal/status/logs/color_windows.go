package logs

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableColor asks a console to act on escape sequences, which the classic one
// would print, and reports whether it will.
func enableColor(terminal *os.File) bool {
	console := windows.Handle(terminal.Fd())
	var mode uint32
	return windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
