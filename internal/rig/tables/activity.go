package tables

import "time"

// maxRenewal is how long the lanes may wait for new blocks' tables as a part of mining.
const maxRenewal = 2 * time.Minute

// An Activity is what a store is doing, for the device's status.
type Activity struct {
	Loading bool // The lanes wait for a cache, a build or a repair.
	// Routine is whether the table is new at every block and the device has had its first.
	// Renewing is whether the lanes' wait is then the usual one.
	Routine, Renewing bool
	// Light is whether the lanes mine from the cache, and Filling whether the table
	// is being built meanwhile.
	Light, Filling bool
	Progress       float64 // of the current epoch's table, from 0 to 1
}

// Activity may be called from any goroutine.
func (s *Store) Activity() Activity {
	served := s.served.Load() // It is read first, since a Load sets it last.
	activity := *s.activity.Load()
	activity.Routine = served != nil
	// The wait begins with the new block, and lasts through any builds that are cut short.
	if served != nil && served.Err() != nil {
		activity.Loading, activity.Renewing = true, time.Since(served.ended) < maxRenewal
	}
	return activity
}

func (s *Store) show(activity Activity) { s.activity.Store(&activity) }

// routine reports whether a build is part of mining: the table is new at every block,
// and the device has had its first.
func (s *Store) routine() bool { return s.served.Load() != nil }
