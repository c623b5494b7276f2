package work

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
)

func sampleHeader(rules Rules, height uint64) *Header {
	header := make([]byte, rules.HeaderSize)
	rand.Read(header)
	return &Header{Message: rules.Message(header, height)}
}

// A Header is the [Space] of a job in which the miner can vary only the nonce, as
// in Ethash and ProgPoW. Every template has the same message, and a different
// range of the 64-bit nonces:
//
//	nonce = Prefix | roll | up to 32 bits searched
type Header struct {
	Message []byte // what [Rules.Message] makes of the pool's header; of any length
	Prefix  NoncePrefix
}

// A NoncePrefix is the leading part of every nonce, which a pool fixes to keep
// its miners apart. Pools call it the extranonce.
type NoncePrefix struct {
	Value uint64 // the lowest nonce with the prefix
	Bits  int    // 0 to 64
}

// Key implements [Space].
func (h *Header) Key() [32]byte { return sha256.Sum256(fmt.Append(nil, *h)) }

// Size implements [Space].
func (h *Header) Size() uint64 { return 1 << max(32-h.Prefix.Bits, 0) }

// Template implements [Space].
func (h *Header) Template(roll uint64) ([]byte, Range) {
	return h.Message, Range{Start: h.Prefix.Value | roll<<32, Count: 1 << min(64-h.Prefix.Bits, 32)}
}

// Next implements [Space].
func (*Header) Next() Space { return nil }
