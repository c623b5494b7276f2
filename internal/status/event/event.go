// Package event lists the lines of the log that have a type. A line needs a type if
// a terminal draws it specially, or if a test looks for it. Any other line is a plain
// call to a [slog.Logger].
//
// An event is a plain struct. Its Line method gives its level, message and keys,
// which the JSON log promises to keep, and its look on a terminal. To log one:
//
//	logs.Send(log, event.DevicePaused{Device: "cuda0"})
package event

import (
	"log/slog"

	"github.com/lodeminer/lode/internal/status/logs"
)

func line(level slog.Level, message string, args ...any) logs.Line {
	return logs.Line{Level: level, Message: message, Args: args}
}

// painted returns a line whose message has a colour on a terminal.
func painted(color logs.Color, line logs.Line) logs.Line {
	line.Look.Color = color
	return line
}
