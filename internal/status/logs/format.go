package logs

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"time"
)

// messageWidth lines up the attributes of short messages.
const messageWidth = 18

// A color is the parameter of a terminal's escape sequence.
type color string

const (
	plain  color = ""
	bold   color = "1"
	dim    color = "2"
	red    color = "1;31"
	yellow color = "33"
)

// A palette paints text, if it is true.
type palette bool

func (p palette) paint(c color, text string) string {
	if !p || c == plain {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

// A style is how a level is shown.
type style struct {
	name  string
	color color
}

func styleOf(level slog.Level) style {
	switch {
	case level >= slog.LevelError:
		return style{"error", red}
	case level >= slog.LevelWarn:
		return style{"warn", yellow}
	case level >= slog.LevelInfo:
		return style{"info", bold}
	case level >= LevelRoutine:
		return style{"info", plain}
	}
	return style{"debug", dim}
}

func jsonFormat(out io.Writer) func(slog.Record) {
	encoder := slog.NewJSONHandler(out, nil)
	return func(record slog.Record) {
		if record.Level == LevelRoutine || record.Level == LevelSummary {
			record.Level = slog.LevelInfo
		}
		_ = encoder.Handle(context.Background(), record) // only out could fail
	}
}

// textFormat writes lines such as
//
//	2026-01-02 15:04:05 info  share accepted     device=cuda0 latency=21ms
func textFormat(out io.Writer, colors palette) func(slog.Record) {
	return func(record slog.Record) {
		style, message := styleOf(record.Level), record.Message
		if record.NumAttrs() > 0 {
			message = fmt.Sprintf("%-*s", messageWidth, message)
		}
		_, _ = fmt.Fprintf(out, "%s %s%s\n",
			colors.paint(dim, record.Time.Format(time.DateTime)),
			colors.paint(style.color, fmt.Sprintf("%-5s %s", style.name, message)),
			attributes(record, colors))
	}
}

// sentence is a record's line without its time, level or layout.
func sentence(record slog.Record) string { return record.Message + attributes(record, false) }

func attributes(record slog.Record, colors palette) string {
	var text strings.Builder
	for attr := range record.Attrs {
		text.WriteString(" " + colors.paint(dim, attr.Key+"=") + valueText(attr.Value.Resolve()))
	}
	return text.String()
}

func valueText(value slog.Value) string {
	switch value.Kind() {
	case slog.KindDuration:
		return round(value.Duration()).String()
	case slog.KindFloat64:
		return fmt.Sprintf("%.6g", value.Float64())
	case slog.KindString:
		return quote(value.String())
	default:
		return value.String()
	}
}

// quote marks where a text ends, if that would be unclear. JSON is left
// readable by choosing the other kind of quote.
func quote(text string) string {
	switch {
	case text != "" && !strings.ContainsAny(text, ` "'=`):
		return text
	case strings.Contains(text, `"`) && !strings.Contains(text, "'"):
		return "'" + text + "'"
	}
	return `"` + strings.ReplaceAll(text, `"`, `\"`) + `"`
}
