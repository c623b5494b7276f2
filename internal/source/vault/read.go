package vault

import (
	"bufio"
	"bytes"
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"iter"
)

// maxLine is how much of a line is looked at. The rest is skipped.
const maxLine = 1 << 16

var (
	errTorn  = errors.New("torn record: the file ends before its newline")
	errCR    = errors.New("saved with CR line endings, which run the records together")
	err2024  = errors.New("a coin of the 2024 format (MD5, 52 bytes), which lode does not handle")
	errUTF16 = errors.New("saved as UTF-16 with a byte-order mark (BOM): a vault is binary, so convert it back")
)

// A line is what one line of a vault turned out to hold.
type line struct {
	number int
	fault  error  // why it is no record, or nil
	coins  []Coin // even a bad record may hold a true coin; valid until the next line

	// These are the marks that a text editor has left on the line.
	crlf, bom bool
}

// lines yields the lines of a vault that are not blank. An error is the last
// thing that it yields.
func lines(r io.Reader) iter.Seq2[line, error] {
	return func(yield func(line, error) bool) {
		reader := bufio.NewReaderSize(r, maxLine)
		if mark, _ := reader.Peek(2); string(mark) == "\xff\xfe" || string(mark) == "\xfe\xff" {
			yield(line{}, errUTF16)
			return
		}
		var l line
		for {
			text, err := nextLine(reader)
			if err != nil && !errors.Is(err, io.EOF) {
				yield(line{}, err)
				return
			}
			l = line{number: l.number + 1, coins: l.coins[:0]}
			if blank := l.parse(text); !blank && !yield(l, nil) || err != nil {
				return
			}
		}
	}
}

// nextLine returns a line with its newline, if it has one. Of a line longer
// than the reader's buffer, it returns the start and the end.
func nextLine(reader *bufio.Reader) ([]byte, error) {
	text, err := reader.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return text, err
	}
	start := bytes.Clone(text)
	for errors.Is(err, bufio.ErrBufferFull) {
		text, err = reader.ReadSlice('\n')
	}
	return append(start, text...), err
}

func (l *line) parse(text []byte) (blank bool) {
	text, l.bom = bytes.CutPrefix(text, []byte("\ufeff"))
	if len(bytes.TrimSpace(text)) == 0 {
		return true
	}
	// A coin's last free byte may be a CR, so only the length can tell.
	if l.crlf = len(text) == recordSize+1 && bytes.HasSuffix(text, []byte("\r\n")); l.crlf {
		text = append(text[:recordSize-1], '\n')
	}
	coin, err := parseRecord(text)
	if err != nil {
		l.fault, l.coins = err, recoverCoins(l.coins, text)
	} else {
		l.coins = append(l.coins, coin)
	}
	return false
}

func parseRecord(text []byte) (Coin, error) {
	if len(text) != recordSize || text[recordSize-1] != '\n' {
		return Coin{}, wrongSize(text)
	}
	coin, err := ParseCoin(text[labelSize:])
	if err != nil {
		return Coin{}, err
	}
	if label := coin.label(); !bytes.HasPrefix(text, label[:]) {
		return Coin{}, fmt.Errorf("wrong value label %q: the coin's value is %d, so it should be %q",
			text[:labelSize], coin.Value(), string(label[:]))
	}
	return coin, nil
}

// wrongSize names the likeliest reason why a line has not the size of a record.
func wrongSize(text []byte) error {
	body, ended := bytes.CutSuffix(text, []byte("\n"))
	hint := ""
	switch {
	case bytes.HasPrefix(text[min(recordSize-1, len(text)):], []byte("\rV")):
		return errCR
	case !ended:
		return fmt.Errorf("%w (%d bytes; a record has %d)", errTorn, len(text), recordSize)
	case len(text) >= maxLine:
		return fmt.Errorf("wrong length: %d bytes or more, and a record has %d", maxLine, recordSize)
	case is2024(body):
		return err2024
	case bytes.Contains(body, []byte("\ufffd")):
		hint = "; an editor has replaced bytes that were not UTF-8"
	case len(text) < recordSize:
		hint = "; it is torn or cut short"
	case len(bytes.TrimSpace(body)) < recordSize:
		hint = "; it has stray spaces around it"
	}
	return fmt.Errorf("wrong length: %d bytes, and a record has %d%s", len(text), recordSize, hint)
}

// is2024 reports whether a line, less its newline, is a record in the format
// of 2024: 52 bytes whose MD5 ends in 32 zero bits.
func is2024(body []byte) bool {
	const end = labelSize + 51
	if len(body) < end {
		return false
	}
	digest := md5.Sum(append(body[labelSize:end:end], '\n'))
	return bytes.HasSuffix(digest[:], make([]byte, 4))
}

// recoverCoins appends to coins every true coin that is anywhere in text.
func recoverCoins(coins []Coin, text []byte) []Coin {
	for {
		start := bytes.Index(text, []byte(coinStart))
		if start < 0 || len(text)-start < coinSize-1 {
			return coins
		}
		candidate := [coinSize]byte{coinSize - 1: '\n'}
		copy(candidate[:coinSize-1], text[start:])
		if coin, err := ParseCoin(candidate[:]); err == nil {
			coins = append(coins, coin)
		}
		text = text[start+len(coinStart):]
	}
}
