// Package vault keeps DETI coins in the course's file format, and loses none.
//
// A vault is a row of 59-byte records: 'V', the coin's value in two digits,
// ':', and the coin, whose own newline ends the line. It is binary: a coin may
// hold any other byte.
package vault

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
)

const (
	coinSize   = 55
	labelSize  = len("V00:")
	recordSize = labelSize + coinSize

	coinStart = "DETI coin 2 "
	signature = 0xaad20250
	// maxLabel is the highest value that two digits can state.
	maxLabel = 99
)

// The rules that a coin can break.
var (
	errStart     = fmt.Errorf("the coin does not start with %q", coinStart)
	errEnd       = errors.New("the coin does not end with a newline")
	errNewline   = errors.New("the coin has a newline inside it")
	errSignature = errors.New("wrong signature")
)

// A Coin is a true coin. Only [ParseCoin] makes one.
type Coin struct {
	text [coinSize]byte
	id   coinID
}

// A coinID is the rest of a coin's digest, after the signature.
type coinID [sha1.Size - 4]byte

// ParseCoin returns text as a coin, or the rule that it breaks.
func ParseCoin(text []byte) (Coin, error) {
	switch {
	case len(text) != coinSize:
		return Coin{}, fmt.Errorf("a coin has %d bytes, not %d", coinSize, len(text))
	case !bytes.HasPrefix(text, []byte(coinStart)):
		return Coin{}, errStart
	case text[coinSize-1] != '\n':
		return Coin{}, errEnd
	case bytes.IndexByte(text, '\n') != coinSize-1:
		return Coin{}, errNewline
	}
	digest := sha1.Sum(text)
	if first := binary.BigEndian.Uint32(digest[:]); first != signature {
		return Coin{}, fmt.Errorf("%w: the coin's SHA-1 starts with %08x, not %08x", errSignature, first, uint32(signature))
	}
	return Coin{[coinSize]byte(text), coinID(digest[4:])}, nil
}

// Value returns the number of zero bits that follow the signature.
func (c Coin) Value() int {
	for i, b := range c.id {
		if b != 0 {
			return 8*i + bits.LeadingZeros8(b)
		}
	}
	return 8 * len(c.id)
}

// String returns the coin without its newline.
func (c Coin) String() string { return string(c.text[:coinSize-1]) }

func (c Coin) label() [labelSize]byte {
	value := byte(min(c.Value(), maxLabel))
	return [...]byte{'V', '0' + value/10, '0' + value%10, ':'}
}

func (c Coin) appendRecord(records []byte) []byte {
	label := c.label()
	return append(append(records, label[:]...), c.text[:]...)
}
