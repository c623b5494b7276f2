package stratum

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

// maxMessage is ten times the largest jobs, whose coinbases pay every miner.
const maxMessage = 1 << 20

// padding may surround a message: white space, a C string's NUL, a byte order mark.
const padding = " \t\r\n\x00\ufeff"

var (
	errTooLong = fmt.Errorf("the pool sent a message of more than %d bytes", maxMessage)
	errHungUp  = errors.New("the pool closed the connection")
)

// readFrames passes on each message of a stream, and returns why it ended.
func readFrames(stream io.Reader, yield func([]byte)) error {
	scanner := bufio.NewScanner(stream)
	scanner.Buffer(nil, maxMessage)
	scanner.Split(new(framer).split)
	for scanner.Scan() {
		if frame := bytes.Trim(scanner.Bytes(), padding); len(frame) > 0 {
			yield(bytes.Clone(frame))
		}
	}
	switch err := scanner.Err(); {
	case err == nil:
		return errHungUp
	case errors.Is(err, bufio.ErrTooLong):
		return errTooLong
	default:
		return err
	}
}

// A framer ends a message at a newline or where its outermost object closes.
// The first lets a stream recover from garbage, and the second serves bridges
// that drop newlines.
type framer struct {
	scanned           int // kept between calls, so that each byte is scanned once
	depth             int
	inString, escaped bool
}

func (f *framer) split(data []byte, atEOF bool) (advance int, frame []byte, err error) {
	for f.scanned < len(data) {
		f.scanned++
		if f.ends(data[f.scanned-1]) {
			advance, *f = f.scanned, framer{}
			return advance, data[:advance], nil
		}
	}
	if atEOF && len(data) > 0 {
		*f = framer{}
		return len(data), data, nil
	}
	return 0, nil, nil
}

func (f *framer) ends(b byte) bool {
	switch {
	case b == '\n':
		return true
	case f.escaped:
		f.escaped = false
	case f.inString:
		f.inString, f.escaped = b != '"', b == '\\'
	case b == '"':
		f.inString = true
	case b == '{' || b == '[':
		f.depth++
	case b == '}' || b == ']':
		f.depth--
		return f.depth == 0 && b == '}'
	}
	return false
}

// ownLine puts a whole message on a line of its own, however it is indented and
// whatever came before it. A piece of a message is returned as it is.
func ownLine(piece []byte) []byte {
	named := bytes.Contains(piece, []byte(`"id"`)) || bytes.Contains(piece, []byte(`"method"`))
	var line bytes.Buffer
	if !named || json.Compact(&line, piece) != nil || line.Bytes()[0] != '{' {
		return piece
	}
	return slices.Concat([]byte{'\n'}, line.Bytes(), []byte{'\n'})
}
