package work

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
)

var seals = description{Traits: Traits{Getwork: true, DifficultyInHashes: true}, unit: bitcoinUnit, sample: sampleSeal}

func sampleSeal(rules Rules, epoch int) (*Job, error) {
	seal := new(Seal)
	rand.Read(seal.Header[:])
	seed, err := rules.Seed(epoch)
	return &Job{Ground: seal, Seed: seed}, err
}

// A Seal is the [Ground] of an Ethash-style job. Every template has the header
// hash as its message and a different range of the 64-bit nonces:
//
//	nonce = Prefix | roll | up to 32 bits searched
type Seal struct {
	Header     [32]byte
	Prefix     uint64 // the pool's leading bits, in place; the rest are zero
	PrefixBits int    // 0 to 64
}

// Key implements [Ground].
func (s *Seal) Key() [32]byte { return sha256.Sum256(fmt.Append(nil, *s)) }

// Size implements [Ground].
func (s *Seal) Size() uint64 { return 1 << max(32-s.PrefixBits, 0) }

// Template implements [Ground].
func (s *Seal) Template(roll uint64) ([]byte, Range) {
	return s.Header[:], Range{Start: s.Prefix | roll<<32, Count: 1 << min(64-s.PrefixBits, 32)}
}

// Next implements [Ground].
func (*Seal) Next() Ground { return nil }
