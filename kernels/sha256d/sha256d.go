package sha256d

import (
	"encoding/binary"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

const (
	headerSize  = 80
	nonceOffset = 76
)

func hashHeader(header [headerSize]byte, nonce uint32) work.Hash {
	binary.LittleEndian.PutUint32(header[nonceOffset:], nonce)
	return work.LittleEndianHash(work.DoubleSHA256(header[:]))
}

func define(message []byte, _ *kernels.Dataset, nonce uint64) (work.Hash, []byte) {
	return hashHeader([headerSize]byte(message), uint32(nonce)), nil
}
