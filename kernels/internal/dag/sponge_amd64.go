package dag

const (
	// SpongeWidth is how many states are permuted at once.
	SpongeWidth = 8

	rate512 = 9
	// Rate256 is the lanes in a block of Keccak-256.
	Rate256 = 17
)

// Sponges are Keccak states side by side, so that one vector holds the same
// lane of each. Every message here fits in one block.
type Sponges [25][SpongeWidth]uint64

// Write puts words into one of the states, from a lane on.
func (s *Sponges) Write(state, lane int, words []uint32) {
	for ; len(words) >= 2; lane, words = lane+1, words[2:] {
		s[lane][state] = uint64(words[0]) | uint64(words[1])<<32
	}
}

// Pad ends messages whose length is the given number of lanes.
func (s *Sponges) Pad(lanes, rate int) {
	for state := range SpongeWidth {
		s[lanes][state] = 1
		s[rate-1][state] |= 1 << 63
	}
}

// Keccak512 replaces each item by the hash of its leading words, as many as words says.
func (v ISA) Keccak512(items []Item, words int) {
	// With slices.Chunk, items would escape to the heap.
	for first := 0; first < len(items); first += SpongeWidth {
		batch := items[first:min(first+SpongeWidth, len(items))]
		var states Sponges
		for i := range batch {
			states.Write(i, 0, batch[i][:words])
		}
		states.Pad(words/2, rate512)
		v.Permute(&states)
		for i := range batch {
			digest := &batch[i]
			for lane := range itemWords / 2 {
				both := states[lane][i]
				digest[2*lane], digest[2*lane+1] = uint32(both), uint32(both>>32)
			}
		}
	}
}
