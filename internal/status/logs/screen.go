package logs

import (
	"io"
	"log/slog"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// A screen is a terminal: lines that scroll, and below them a bar that is drawn
// over itself. It uses no escape sequence but for colour, so any terminal will do.
type screen struct {
	out    io.Writer
	colors Palette
	bar    string
	nodes  []string // see [Log.SetNodes]
}

func (s *screen) log(record slog.Record) { s.write(shortLine(record, s.colors, s.nodes...), s.bar) }

func (s *screen) setBar(bar string) {
	if s != nil && bar != s.bar {
		s.write("", bar)
	}
}

// write puts whole lines in the bar's place, and a bar after them.
func (s *screen) write(lines, bar string) {
	if s.bar != "" {
		lines = "\r" + strings.Repeat(" ", utf8.RuneCountInString(s.bar)) + "\r" + lines
	}
	if s.bar = bar; bar != "" {
		lines += s.colors.Paint(Cyan, bar)
	}
	_, _ = io.WriteString(s.out, lines)
}

// Terminal reports whether a terminal shows the routine lines, and how often it wants a table.
func (l *Log) Terminal() (tableEvery time.Duration, ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.tableEvery, l.level.Level() <= LevelRoutine && slices.ContainsFunc(l.writers, func(w *writer) bool { return w.screen != nil })
}

// Print writes whole lines to terminals alone. Outside text in them must be escaped.
func (l *Log) Print(lines func(Palette) string) {
	l.eachScreen(func(s *screen) { s.write(lines(s.colors), s.bar) })
}

// SetBar sets the last line of terminals, or with "" removes it.
func (l *Log) SetBar(bar string) { l.eachScreen(func(s *screen) { s.setBar(bar) }) }

// Hide keeps from terminals the routine lines that have these messages, and no others.
func (l *Log) Hide(messages ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.hidden = messages
}

// SetNodes tells terminals which of the pools' URLs are those of nodes.
func (l *Log) SetNodes(urls ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, w := range l.writers {
		if w.screen != nil {
			w.screen.nodes = urls
		}
	}
}

func (l *Log) eachScreen(draw func(*screen)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, w := range l.writers {
		if w.screen != nil && w.queue.admit(LevelRoutine) {
			draw(w.screen)
		}
	}
}
