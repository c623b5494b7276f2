// Package spare keeps the dataset that an engine has just replaced, so that a
// pool which alternates between two epochs costs no rebuild.
package spare

import (
	"sync"
	"time"
	"weak"

	"github.com/lodeminer/lode/kernels"
)

// Lifetime is how long a spare is kept unused.
const Lifetime = 5 * time.Minute

// IsTiny reports whether a dataset is built in no time and fits anywhere, as a
// known answer's does. Such a one must not take a real spare's place.
func IsTiny(dataset *kernels.Dataset) bool { return dataset.Bytes() <= 1<<20 }

// A Slot holds at most one spare table. It is safe for concurrent use, and its
// zero value is empty.
type Slot[Table any] struct {
	mu   sync.Mutex
	held *entry[Table]
}

type entry[Table any] struct {
	dataset weak.Pointer[kernels.Dataset] // weak, so that the host can free the epoch's cache
	bytes   uint64
	table   Table
	free    func(Table)
	expiry  *time.Timer
}

// Keep puts a dataset's table in the slot, in place of any other. The table
// must not refer to the dataset. Unless it is taken, free is called on it once.
func (s *Slot[Table]) Keep(dataset *kernels.Dataset, table Table, free func(Table)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clear()
	e := &entry[Table]{dataset: weak.Make(dataset), bytes: dataset.Bytes(), table: table, free: free}
	e.expiry = time.AfterFunc(Lifetime, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.held == e {
			s.clear()
		}
	})
	s.held = e
}

// Take removes and returns the table, if it is the dataset's.
func (s *Slot[Table]) Take(dataset *kernels.Dataset) (table Table, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held == nil || dataset == nil || s.held.dataset.Value() != dataset {
		return table, false
	}
	s.held.expiry.Stop()
	table, s.held = s.held.table, nil
	return table, true
}

// Bytes returns the size of the table, or 0 if there is none.
func (s *Slot[Table]) Bytes() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held == nil {
		return 0
	}
	return s.held.bytes
}

// Clear frees the table, and reports whether there was one.
func (s *Slot[Table]) Clear() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.clear()
}

func (s *Slot[Table]) clear() bool {
	if s.held == nil {
		return false
	}
	s.held.expiry.Stop()
	s.held.free(s.held.table)
	s.held = nil
	return true
}
