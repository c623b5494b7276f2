package failover

import (
	"errors"
	"slices"
	"time"

	"github.com/lodeminer/lode/work"
)

var errNoPool = errors.New("no pool is named: give one with -o stratum+tcp://HOST:PORT")

// Configure replaces the list of pools and the durations, before Run or during
// it; the rules must stay the same. A pool that is in both lists keeps its
// connection, unless a duration has changed. A removed pool stays connected until the
// shares in flight are settled. Every absence ends, but the evidence for it is kept.
// After an error nothing has changed.
func (s *Source) Configure(config Config) error {
	if len(config.Upstreams) == 0 {
		return errNoPool
	}
	if err := config.check(); err != nil {
		return err
	}
	config = config.WithDefaults()

	s.mu.Lock()
	defer s.mu.Unlock()
	unlisted := s.all()
	var entries []*entry
	for _, upstream := range config.Upstreams {
		if i := slices.IndexFunc(unlisted, func(e *entry) bool { return e.upstream.Equal(upstream) && e.durations == config.durations() }); i >= 0 {
			entries = append(entries, unlisted[i])
			unlisted = slices.Delete(unlisted, i, i+1)
			continue
		}
		e, err := newEntry(s, config, upstream)
		if err != nil {
			return err
		}
		entries = append(entries, e)
	}
	for _, e := range entries {
		e.absence = absence{} // The operator may have mended something at the pool.
	}
	s.giveRecords(entries)
	s.config, s.entries, s.removed = config, entries, unlisted
	s.requestUpdate()
	return nil
}

// all returns a new slice of the listed entries and the removed ones.
func (s *Source) all() []*entry { return slices.Concat(s.entries, s.removed) }

// dropRemoved disconnects the pools that have left the list, and then forgets
// them. The pool in use is mined until another gives a job, or for maxHandover.
func (s *Source) dropRemoved(now time.Time) {
	for _, e := range s.removed {
		switch {
		case e != s.active:
			e.stopIfUnwanted(now)
		case now.Sub(e.listedAt) < maxHandover:
			e.wantedAt = now
		default:
			s.setActive(now, nil)
		}
	}
	s.removed = slices.DeleteFunc(s.removed, func(e *entry) bool {
		return e.stop == nil && (e.node == nil || now.Sub(e.listedAt) >= lateBlockTime)
	})
}

// A connection's number has its entry's ID in the upper half and a count in the
// lower, so a job names its entry wherever that is in the list.
const entryIDShift = 32

// connection returns the number of the present connection, or else of the last connection.
func (e *entry) connection() uint64 { return uint64(e.id)<<entryIDShift | uint64(e.connections) }

// entryOf returns the entry that issued a job, or nil if it has been forgotten.
func (s *Source) entryOf(job *work.Job) *entry {
	for _, entries := range [][]*entry{s.entries, s.removed} {
		for _, e := range entries {
			if uint64(e.id) == job.Connection>>entryIDShift {
				return e
			}
		}
	}
	return nil
}
