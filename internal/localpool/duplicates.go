package localpool

import (
	"sync"

	"github.com/lodeminer/lode/work"
)

// generationShares bounds the memory for spotting duplicates to about 2 MiB.
const generationShares = 50_000

// seenShares spots duplicates. It holds the latest accepted shares of all
// workers, in two generations so that old ones can be dropped together.
type seenShares struct {
	mu            sync.Mutex
	recent, older map[shareID]struct{}
}

// A shareID is 8 bytes of a share's hash, taken after its leading zeros and
// within the 20 bytes of the shortest digest, SHA-1's.
type shareID [8]byte

func newSeenShares() *seenShares { return &seenShares{recent: make(map[shareID]struct{})} }

// add reports whether a hash is new, and whether it filled a generation, in
// which case the generation before has been forgotten.
func (s *seenShares) add(hash work.Hash) (isNew, filled bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := shareID(hash[12:20])
	_, inRecent := s.recent[id]
	_, inOlder := s.older[id]
	if inRecent || inOlder {
		return false, false
	}
	s.recent[id] = struct{}{}
	if filled = len(s.recent) == generationShares; filled {
		s.older, s.recent = s.recent, make(map[shareID]struct{})
	}
	return true, filled
}
