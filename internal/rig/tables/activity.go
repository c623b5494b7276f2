package tables

import "time"

// maxRenewal is how long the lanes may wait for new blocks' tables as a part of mining.
const maxRenewal = 2 * time.Minute

// An Activity is what a store is doing, for the device's status.
type Activity struct {
	Loading bool // The lanes wait for a cache, a build or a repair.
	// Renewing is whether that wait is the usual one for a table that is new at every block.
	Renewing bool
	// Light is whether the lanes mine from the cache, and Filling whether the table
	// is being built meanwhile.
	Light, Filling bool
	Progress       float64 // of the current epoch's table, from 0 to 1
}

// Activity may be called from any goroutine.
func (s *Store) Activity() Activity {
	activity := *s.activity.Load()
	// The wait begins with the new block, and lasts through any builds that are cut short.
	if served := s.served.Load(); served != nil && served.Err() != nil {
		activity.Loading, activity.Renewing = true, time.Since(served.ended) < maxRenewal
	}
	return activity
}

func (s *Store) show(activity Activity) { s.activity.Store(&activity) }

// routine reports whether a build is part of mining: the table is new at every block,
// and the device has had its first.
func (s *Store) routine() bool { return s.served.Load() != nil }
