package shavite

import (
	"encoding/binary"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

const (
	rounds     = 14
	blockBytes = 128
	rowWords   = blockBytes / 4 // each round uses one row of the schedule

	headerBytes = 80
	nonceWord   = 19 // of a header
	digestBytes = 64
)

type (
	// A chain is the value that one block hands to the next.
	chain [4]quad
	// A schedule is the keys of all the rounds. Its first row is the block.
	schedule [rounds * rowWords]uint32
)

var initial = chain{
	{0x72fccdd8, 0x79ca4727, 0x128a077b, 0x40d55aec},
	{0xd1901a06, 0x430ae307, 0xb29f5cd1, 0xdf07fbfc},
	{0x8e45d73d, 0x681ab538, 0xbde86578, 0xdd577e47},
	{0xe275eade, 0x502d9fcd, 0xb9357178, 0x022a4b9a},
}

// define returns the first half of the double hash of a header with a nonce in it.
func define(header []byte, _ *kernels.Dataset, nonce uint64) (work.Hash, []byte) {
	message := [headerBytes]byte(header)
	binary.LittleEndian.PutUint32(message[4*nonceWord:], uint32(nonce))
	inner := sum(message[:])
	outer := sum(inner[:])
	return work.LittleEndianHash([32]byte(outer[:32])), nil
}

// sum returns SHAvite-3-512 as sphlib computes it, and so as Inkcoin does. The
// contest's reference code has its AES tables in the other byte order, and
// gives other digests.
func sum(message []byte) (digest [digestBytes]byte) {
	h := initial
	padded := pad(message)
	for start := 0; start < len(padded); start += blockBytes {
		var counter uint64 // the message's bits so far, or 0 if this block has none
		if start < len(message) {
			counter = 8 * uint64(min(start+blockBytes, len(message)))
		}
		keys := expand(padded[start:], counter)
		h = h.compress(&keys)
	}
	for i := range 16 {
		binary.LittleEndian.PutUint32(digest[4*i:], h[i/4][i%4])
	}
	return digest
}

// pad returns a copy of message that is whole blocks, and ends with the sizes
// in bits of the message (16 bytes) and of the digest (2).
func pad(message []byte) []byte {
	const trailer = 16 + 2
	size := (len(message) + trailer + blockBytes) / blockBytes * blockBytes
	padded := make([]byte, size)
	copy(padded, message)
	padded[len(message)] = 0x80
	binary.LittleEndian.PutUint64(padded[size-trailer:], 8*uint64(len(message)))
	binary.LittleEndian.PutUint16(padded[size-2:], 512)
	return padded
}

// expand returns the schedule of a block. Odd rows are made by AES rounds, and even
// rows by xors alone.
func expand(block []byte, counter uint64) (k schedule) {
	for i := range rowWords {
		k[i] = binary.LittleEndian.Uint32(block[4*i:])
	}
	for i := rowWords; i < len(k); i += 4 {
		var next quad
		if i/rowWords%2 == 1 {
			next = quad{k[i-31], k[i-30], k[i-29], k[i-32]}.round().xor(k.at(i - 4))
		} else {
			next = k.at(i - 32).xor(k.at(i - 7))
		}
		*(*quad)(k[i:]) = next.xor(counterKey(i, counter))
	}
	return k
}

// at returns the four words from word i on.
func (k *schedule) at(i int) quad { return quad(k[i:]) }

// counterKey returns what the counter adds to the quad at word i of a schedule.
func counterKey(i int, counter uint64) quad {
	c := quad{uint32(counter), uint32(counter >> 32)}
	switch i {
	case 32:
		return quad{c[0], c[1], c[2], ^c[3]}
	case 164:
		return quad{c[3], c[2], c[1], ^c[0]}
	case 316:
		return quad{c[2], c[3], c[0], ^c[1]}
	case 440:
		return quad{c[1], c[0], c[3], ^c[2]}
	}
	return quad{}
}

// compress returns the chain that follows h: a Feistel network of four branches.
func (h chain) compress(k *schedule) chain {
	a, b, c, d := h[0], h[1], h[2], h[3]
	for row := 0; row < len(k); row += rowWords {
		a = a.xor(k.feistel(b, row))
		c = c.xor(k.feistel(d, row+16))
		a, b, c, d = d, a, b, c
	}
	return chain{h[0].xor(a), h[1].xor(b), h[2].xor(c), h[3].xor(d)}
}

// feistel is the round function F: four AES rounds of x, with the keys from word i on.
func (k *schedule) feistel(x quad, i int) quad {
	for step := range 4 {
		x = x.xor(k.at(i + 4*step)).round()
	}
	return x
}
