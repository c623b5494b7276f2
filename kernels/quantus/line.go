package quantus

import (
	"bytes"

	"github.com/lodeminer/lode/work"
)

// A search does not count its nonce up, but moves the nonce's tail along a line. The
// line's direction is chosen so that the first mix cancels it in all but two elements:
// a step adds 35 to element 0, and takes 35 from element 4. The first round's other
// ten powers are then the same for all of a template's nonces.
var direction = [blockWords]int32{-4, 17, -11, 3, 4, -17, 11, -3}

// stepBits is as far as a word that starts at 2^31 can go without wrapping round.
const stepBits = 26

var nonceLayout = work.NonceLayout{Lead: 24, Tail: bytes.Repeat([]byte{0, 0, 0, 0x80}, blockWords), Steps: 1 << stepBits}

// along returns the tail that is so many steps from this one.
func (tail block) along(steps uint64) block {
	for i := range tail {
		tail[i] += uint32(steps) * uint32(direction[i])
	}
	return tail
}
