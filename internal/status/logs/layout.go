package logs

import (
	"strings"
	"unicode/utf8"
)

// Width is the most that a terminal's line holds. Some terminals of 80 columns
// add an empty line after a full line.
const Width = 79

// A Color is the parameter of a terminal's escape sequence.
type Color string

// The colours, which a light background shows as well as a dark one.
const (
	Plain  Color = ""
	Bold   Color = "1"
	Dim    Color = "2"
	Red    Color = "1;31"
	Green  Color = "32"
	Yellow Color = "33"
	Cyan   Color = "36"
)

// A Palette paints text, if it is true.
type Palette bool

// Paint returns text in a colour.
func (p Palette) Paint(c Color, text string) string {
	if !p || c == Plain {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

// A Phrase is text that stays on one line if it can.
type Phrase struct {
	Color Color
	Text  string
}

// Wrap lays out phrases from a column, where the cursor is, and ends the line.
// Two spaces part them, or one after a colon. No word is broken, since it may
// have to be copied: one that is too long begins further left.
func (p Palette) Wrap(indent int, phrases ...Phrase) string {
	var text strings.Builder
	column, gap := indent, ""
	for _, phrase := range phrases {
		if phrase.Text == "" {
			continue
		}
		pieces := []string{phrase.Text}
		if indent+utf8.RuneCountInString(phrase.Text) > Width {
			pieces = strings.Split(phrase.Text, " ")
		}
		for _, piece := range pieces {
			length := utf8.RuneCountInString(piece)
			if column+len(gap)+length > Width {
				column = min(indent, max(Width-length, 0))
				text.WriteString("\n" + strings.Repeat(" ", column))
				gap = ""
			}
			text.WriteString(gap + p.Paint(phrase.Color, piece))
			column, gap = column+len(gap)+length, " "
		}
		if !strings.HasSuffix(phrase.Text, ":") {
			gap = "  "
		}
	}
	return text.String() + "\n"
}
