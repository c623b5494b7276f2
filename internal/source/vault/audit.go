package vault

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// An audit reads vaults to their ends, and says what is wrong with them.
type audit struct {
	out   *bufio.Writer
	found func(Coin) // called once for each distinct coin
	seen  *coinSet
	// growing, if it is set, is a file that found appends to. It is read only
	// as far as it went before.
	growing os.FileInfo

	bad        int // records
	unreadable int // files
	edited     int // files saved with CRLF or a BOM
}

// A tally counts the lines of one file.
type tally struct {
	good, bad, repeated int
	crlf, bom           int
}

func newAudit(out io.Writer) *audit {
	return &audit{out: bufio.NewWriter(out), found: func(Coin) {}, seen: new(coinSet)}
}

func (a *audit) read(paths []string) {
	for _, path := range paths {
		t, err := a.readFile(path)
		a.bad += t.bad
		if err == nil {
			a.summarise(path, t)
			continue
		}
		if named, ok := errors.AsType[*fs.PathError](err); ok {
			err = named.Err
		}
		fmt.Fprintf(a.out, "%s: cannot be read: %v\n", path, err)
		a.unreadable++
	}
}

func (a *audit) readFile(path string) (t tally, err error) {
	file, err := os.Open(path)
	if err != nil {
		return t, err
	}
	defer file.Close()
	var content io.Reader = file
	if info, err := file.Stat(); err == nil && a.growing != nil && os.SameFile(info, a.growing) {
		content = io.LimitReader(file, a.growing.Size())
	}
	for line, err := range lines(content) {
		if err != nil {
			return t, err
		}
		t.count(line)
		if line.fault != nil {
			a.reportBad(path, line)
		}
		for _, coin := range line.coins {
			if a.seen.add(coin) {
				a.found(coin)
			} else {
				t.repeated++
			}
		}
	}
	return t, nil
}

func (t *tally) count(l line) {
	if l.fault == nil {
		t.good++
	} else {
		t.bad++
	}
	if l.crlf {
		t.crlf++
	}
	if l.bom {
		t.bom++
	}
}

func (a *audit) reportBad(path string, l line) {
	fmt.Fprintf(a.out, "%s:%d: %v", path, l.number, l.fault)
	if len(l.coins) > 0 {
		fmt.Fprintf(a.out, " (%s recovered)", counted(len(l.coins), "true coin"))
	}
	fmt.Fprintln(a.out)
}

func (a *audit) summarise(path string, t tally) {
	if t.bom > 0 {
		fmt.Fprintf(a.out, "%s: saved with a UTF-8 byte-order mark (BOM); read without it\n", path)
	}
	if t.crlf > 0 {
		fmt.Fprintf(a.out, "%s: saved with CRLF line endings (%s); read without the CR\n", path, counted(t.crlf, "line"))
	}
	if t.bom+t.crlf > 0 {
		a.edited++
	}
	fmt.Fprintf(a.out, "%s: %s, %d bad, %s\n", path, counted(t.good, "good record"), t.bad, counted(t.repeated, "duplicate"))
}

// finish writes out the report, and fails if anything in it was bad.
func (a *audit) finish() error {
	switch err := a.out.Flush(); {
	case err != nil:
		return err
	case a.unreadable > 0 && a.bad > 0:
		return fmt.Errorf("%s, and %s could not be read", counted(a.bad, "bad record"), counted(a.unreadable, "file"))
	case a.unreadable > 0:
		return fmt.Errorf("%s could not be read", counted(a.unreadable, "file"))
	case a.bad > 0:
		return errors.New(counted(a.bad, "bad record"))
	}
	return nil
}
