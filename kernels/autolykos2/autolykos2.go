package autolykos2

import (
	"encoding/binary"

	"golang.org/x/crypto/blake2b"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

const (
	messageBytes = 32
	nonceBytes   = 8
	entryBytes   = 31
	itemWords    = 8

	summands     = 32   // entries that are added up for a hash
	fillerCounts = 1024 // numbers that lengthen the input of an entry
)

// A number is an entry of the table or a sum of entries, least significant word first.
// That is also how a table stores an entry, whose top byte is zero.
type number [itemWords]uint32

// A table gives the entries of a dataset. It computes those past the end of stored.
type table struct {
	dataset *kernels.Dataset
	stored  []uint32
}

func define(message []byte, dataset *kernels.Dataset, nonce uint64) (work.Hash, []byte) {
	return table{dataset, dataset.Head}.hash(message, nonce), nil
}

func (t table) hash(message []byte, nonce uint64) work.Hash {
	first := t.entry(firstIndex(message, nonce, t.dataset.Items))
	sum := t.sum(indexes(seed(first, message, nonce), t.dataset.Items)).bytes()
	return blake2b.Sum256(sum[:])
}

// firstIndex returns the index of the entry that goes into the seed.
func firstIndex(message []byte, nonce uint64, entries uint32) uint32 {
	digest := hashNonce(nil, message, nonce)
	return uint32(binary.BigEndian.Uint64(digest[24:]) % uint64(entries))
}

func seed(first number, message []byte, nonce uint64) [32]byte {
	entry := first.bytes()
	return hashNonce(entry[32-entryBytes:], message, nonce)
}

func hashNonce(prefix, message []byte, nonce uint64) [32]byte {
	input := make([]byte, 0, entryBytes+messageBytes+nonceBytes)
	input = append(append(input, prefix...), message...)
	return blake2b.Sum256(binary.BigEndian.AppendUint64(input, nonce))
}

// indexes makes an index of the four bytes at each place in the seed, wrapping round its end.
func indexes(seed [32]byte, entries uint32) (list [summands]uint32) {
	twice := append(append(make([]byte, 0, 2*len(seed)), seed[:]...), seed[:]...)
	for i := range list {
		list[i] = binary.BigEndian.Uint32(twice[i:]) % entries
	}
	return list
}

// sum adds up entries. They have 248 bits, so the total fits.
func (t table) sum(indexes [summands]uint32) (total number) {
	var columns [itemWords]uint64
	for _, index := range indexes {
		for i, word := range t.entry(index) {
			columns[i] += uint64(word)
		}
	}
	var carry uint64
	for i, column := range columns {
		total[i], carry = uint32(column+carry), (column+carry)>>32
	}
	return total
}

func (t table) entry(index uint32) number {
	if start := itemWords * uint64(index); start < uint64(len(t.stored)) {
		return number(t.stored[start:])
	}
	return computeEntry(uint32(t.dataset.Epoch.Number), index)
}

// blankInput is what is hashed for an entry, with zeros in place of its index and height.
var blankInput = func() (input [4 + 4 + 8*fillerCounts]byte) {
	for count := range uint64(fillerCounts) {
		binary.BigEndian.PutUint64(input[8+8*count:], count)
	}
	return input
}()

func computeEntry(height, index uint32) (entry number) {
	input := blankInput
	binary.BigEndian.PutUint32(input[0:], index)
	binary.BigEndian.PutUint32(input[4:], height)
	digest := blake2b.Sum256(input[:])
	digest[0] = 0 // An entry is the other 31 bytes.
	for i := range entry {
		entry[i] = binary.BigEndian.Uint32(digest[28-4*i:])
	}
	return entry
}

func computeItem(dataset *kernels.Dataset, index uint32, words []uint32) {
	*(*number)(words) = computeEntry(uint32(dataset.Epoch.Number), index)
}

// bytes returns the number, most significant byte first.
func (n number) bytes() (bytes [32]byte) {
	for i, word := range n {
		binary.BigEndian.PutUint32(bytes[28-4*i:], word)
	}
	return bytes
}
