package work

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"strings"
)

// The widths of a coin's fields.
const (
	MaxCoinTag    = 20
	MaxCoinPrefix = 6
	coinRollSize  = 8
)

// coinDigits writes a roll, six bits to a character.
const coinDigits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_"

// coinHashBits is the length of SHA-1, by which a coin's target is 2^128/difficulty - 1.
const coinHashBits = 160

func sampleCoin() *Coin {
	coin, _ := NewCoin("benchmark", rand.Text()[:MaxCoinPrefix]) // both texts fit
	return coin
}

// A Coin is the [Space] of a DETI job. Its templates are 55 bytes, all
// printable but the last, and so is every coin that a nonce makes of them:
//
//	"DETI coin 2 " | tag | prefix | roll | nonce | "\n"
//	      12         20      6       8      8      1
//
// The tag and the prefix are padded with spaces. The nonce flips the low five
// bits of its bytes, which start as '@'.
type Coin struct {
	head string // all that comes before the roll
}

// NewCoin returns the coins that hold a user's tag and a prefix that sets them
// apart from other miners' coins.
func NewCoin(tag, prefix string) (*Coin, error) {
	if err := checkCoinText("tag", tag, MaxCoinTag); err != nil {
		return nil, err
	}
	if err := checkCoinText("prefix", prefix, MaxCoinPrefix); err != nil {
		return nil, err
	}
	return &Coin{fmt.Sprintf("DETI coin 2 %-*s%-*s", MaxCoinTag, tag, MaxCoinPrefix, prefix)}, nil
}

func checkCoinText(field, text string, limit int) error {
	unprintable := func(r rune) bool { return r < ' ' || r > '~' }
	if len(text) > limit || strings.ContainsFunc(text, unprintable) {
		return fmt.Errorf("the %s %.64q does not fit a coin: the limit is %d printable ASCII characters, with no newline",
			field, text, limit)
	}
	return nil
}

// Key implements [Space].
func (c *Coin) Key() [32]byte { return sha256.Sum256([]byte(c.head)) }

// Size implements [Space].
func (*Coin) Size() uint64 { return 1 << (6 * coinRollSize) }

// Template implements [Space].
func (c *Coin) Template(roll uint64) ([]byte, Range) {
	coin := []byte(c.head)
	for digit := coinRollSize - 1; digit >= 0; digit-- {
		coin = append(coin, coinDigits[roll>>(6*digit)&63])
	}
	return append(coin, "@@@@@@@@\n"...), Range{Count: 1 << 32}
}

// Next implements [Space].
func (*Coin) Next() Space { return nil }
