package work

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
)

// A NonceLayout says how a miner fills a nonce that is longer than 64 bits:
//
//	nonce = extranonce, padded with zeros | roll, BE | Tail
//	                  Lead                     8
//
// A kernel changes only the tail. It counts steps from Tail, and those counts are what
// the rest of lode calls nonces. Step 0 leaves any tail as it is.
type NonceLayout struct {
	Lead  int // the length of the longest extranonce
	Tail  []byte
	Steps uint64 // how many steps a template has
}

const rollSize = 8

// Size returns the length of the whole nonce in bytes.
func (l NonceLayout) Size() int { return l.Lead + rollSize + len(l.Tail) }

// A LongNonce is the [Space] of a job whose nonce has a [NonceLayout]. A template is
// the header and then the whole nonce at step 0. A share's proof is its whole nonce.
type LongNonce struct {
	Header     []byte
	Extranonce []byte // at most Layout.Lead bytes
	Layout     NonceLayout
}

// Key implements [Space]. Extranonces that differ only in trailing zeros have the same templates.
func (n *LongNonce) Key() [32]byte {
	first, steps := n.Template(0)
	return sha256.Sum256(fmt.Append(first, steps))
}

// Size implements [Space].
func (*LongNonce) Size() uint64 { return 1 << maxSizeBits }

// Template implements [Space].
func (n *LongNonce) Template(roll uint64) ([]byte, Range) {
	lead := make([]byte, n.Layout.Lead)
	copy(lead, n.Extranonce)
	return slices.Concat(n.Header, binary.BigEndian.AppendUint64(lead, roll), n.Layout.Tail), Range{Count: n.Layout.Steps}
}

// Next implements [Space].
func (*LongNonce) Next() Space { return nil }
