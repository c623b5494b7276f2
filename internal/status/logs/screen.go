package logs

import (
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// A screen is a terminal: lines that scroll, and below them a bar that is drawn
// over itself. It uses no escape sequence but for colour, so any terminal will do.
type screen struct {
	out    io.Writer
	colors Palette
	bar    string
}

func (s *screen) log(record entry) { s.write(shortLine(record, s.colors), s.bar) }

func (s *screen) leavesOut(look Look) bool {
	return s != nil && (look.Hidden || look.Progress && s.bar != "")
}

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

// HasTerminal reports whether a terminal shows the routine lines.
func (l *Log) HasTerminal() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.level.Level() <= LevelRoutine && slices.ContainsFunc(l.writers, func(w *writer) bool { return w.screen != nil })
}

// Print writes whole lines to terminals alone. Outside text in them must be escaped.
func (l *Log) Print(lines func(Palette) string) {
	l.eachScreen(func(s *screen) { s.write(lines(s.colors), s.bar) })
}

// SetBar sets the last line of terminals, or with "" removes it.
func (l *Log) SetBar(bar string) { l.eachScreen(func(s *screen) { s.setBar(bar) }) }

func (l *Log) eachScreen(draw func(*screen)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, w := range l.writers {
		if w.screen != nil && w.queue.admit(LevelRoutine) {
			draw(w.screen)
		}
	}
}
