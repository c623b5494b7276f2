package deti

// coinSize is the longest message that SHA-1 takes in one block.
const coinSize = 55

// A place is one bit of a coin.
type place struct {
	index int  // of the byte
	mask  byte // one of its low five bits, so that '@' stays printable
}

// noncePlaces gives the bit of the coin that each bit of the nonce flips.
//
// SHA-1's schedule is linear, so a kernel can expand each part of the nonce by
// itself and xor the results. Bits 0 to 4 are the last free byte, which no
// round before the 14th reads. Bits 5 to 9 are two bytes earlier: there, the
// bits that they flip in the schedule seldom overlap those of the first five, and
// the xor can be an add.
var noncePlaces = [32]place{
	{53, 1}, {53, 2}, {53, 4}, {53, 8}, {53, 16},
	{51, 1}, {51, 2}, {51, 4}, {51, 8}, {51, 16},
	{52, 1}, {52, 2}, {52, 4}, {52, 8}, {52, 16},
	{50, 1}, {50, 2}, {50, 4}, {50, 8}, {50, 16},
	{49, 1}, {49, 2}, {49, 4}, {49, 8}, {49, 16},
	{48, 1}, {48, 2}, {48, 4}, {48, 8}, {48, 16},
	{47, 1}, {47, 2},
}

// withNonce returns the coin that a nonce makes of a template. It is its own
// inverse, so any coin is some template's.
func withNonce(coin [coinSize]byte, nonce uint32) [coinSize]byte {
	for bit, place := range noncePlaces {
		if nonce>>bit&1 != 0 {
			coin[place.index] ^= place.mask
		}
	}
	return coin
}
