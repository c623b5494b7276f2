package vault

import (
	"encoding/binary"
	"slices"
)

// A coinSet remembers coins by 78 bits of their digests: 14 choose a bucket,
// which holds the other 64. A fast card finds a million coins a day, and a map
// would take three times the memory. The chance that any two of a hundred
// million are taken for one is under 2 in a hundred million.
type coinSet [1 << 14][]uint64

func (s *coinSet) locate(coin Coin) (bucket *[]uint64, rest uint64) {
	tail := coin.id[len(coin.id)-10:]
	return &s[int(binary.BigEndian.Uint16(tail))%len(s)], binary.BigEndian.Uint64(tail[2:])
}

func (s *coinSet) has(coin Coin) bool {
	bucket, rest := s.locate(coin)
	return slices.Contains(*bucket, rest)
}

// add reports whether the coin is new.
func (s *coinSet) add(coin Coin) bool {
	if s.has(coin) {
		return false
	}
	bucket, rest := s.locate(coin)
	if size := len(*bucket); size == cap(*bucket) { // append would double it
		*bucket = append(make([]uint64, 0, size+size/16+4), *bucket...)
	}
	*bucket = append(*bucket, rest)
	return true
}
