package deti

import (
	"crypto/sha1"
	"encoding/binary"
	"math/rand/v2"

	"github.com/lodeminer/lode/kernels"
)

const (
	digestWords = sha1.Size / 4
	groupSize   = 32 // messages
)

// bulkKernel is SHA-1 of any 55-byte messages, in the course's interleaved32
// layout: messages and digests are in groups, with word 0 of each member first,
// then word 1 of each, and so on.
var bulkKernel = &kernels.BulkKernel{
	DigestWords: func(count int) int { return interleavedSize(count, digestWords) },
	Sample:      sampleMessages,
}

// interleavedSize returns how many words hold count records of size words each.
func interleavedSize(count, size int) int {
	return (count + groupSize - 1) / groupSize * groupSize * size
}

// interleavedPlace returns where word j of record n is.
func interleavedPlace(n, j, size int) int {
	return (n/groupSize*size+j)*groupSize + n%groupSize
}

func sampleMessages(count int) (messages, digests []uint32) {
	messages = make([]uint32, interleavedSize(count, coinWords))
	digests = make([]uint32, interleavedSize(count, digestWords))
	random := rand.NewChaCha8([32]byte{})
	for n := range count {
		var message [coinSize]byte
		_, _ = random.Read(message[:]) // which never fails
		for j, word := range blockOf(message) {
			messages[interleavedPlace(n, j, coinWords)] = word
		}
		digest := sha1.Sum(message[:])
		for j := range digestWords {
			digests[interleavedPlace(n, j, digestWords)] = binary.BigEndian.Uint32(digest[4*j:])
		}
	}
	return messages, digests
}
