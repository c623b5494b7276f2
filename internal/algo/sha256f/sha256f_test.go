package sha256f

import (
	"crypto/sha256"
	"encoding/binary"
	"testing"
)

func TestCompressAgreesWithTheStandardLibrary(t *testing.T) {
	const message = "abc"
	block := [64]byte{len(message): 0x80, 63: 8 * byte(len(message))}
	copy(block[:], message)
	digest := sha256.Sum256([]byte(message))
	for i, got := range Compress(Initial, block) {
		if want := binary.BigEndian.Uint32(digest[4*i:]); got != want {
			t.Errorf("word %d = %08x, want %08x", i, got, want)
		}
	}
}
