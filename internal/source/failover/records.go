package failover

import (
	"maps"
	"slices"

	"github.com/lodeminer/lode/internal/status"
)

// maxRecords bounds how many pools are remembered once they have left the list.
const maxRecords = 256

// Records are the counters of the pools that a source has had, oldest first. A
// pool that is listed again, or under another login, goes on from its record, so
// that no counter runs backwards.
type Records []*status.Pool

// Records returns a copy, for the [Config] of a later source.
func (s *Source) Records() Records {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.records.clone()
}

func (r Records) clone() (clone Records) {
	for _, record := range r {
		clone = append(clone, new(copyOf(record)))
	}
	return clone
}

func copyOf(record *status.Pool) status.Pool {
	pool := *record
	pool.Shares, pool.Rejects = maps.Clone(pool.Shares), maps.Clone(pool.Rejects)
	return pool
}

// giveRecords finds one for each of the entries that has none. An entry that is
// on its way out may share it with the one that replaces it.
func (s *Source) giveRecords(entries []*entry) {
	taken := func(record *status.Pool) bool {
		return slices.ContainsFunc(entries, func(e *entry) bool { return e.status == record })
	}
	for _, e := range entries {
		if e.status != nil {
			continue
		}
		url := e.upstream.Info().URL
		i := slices.IndexFunc(s.records, func(record *status.Pool) bool { return record.URL == url && !taken(record) })
		if i < 0 {
			i = len(s.records)
			s.records = append(s.records, &status.Pool{URL: url, Shares: status.Shares{}, Rejects: map[status.RejectReason]uint64{}})
		}
		e.status = s.records[i]
	}
	for len(s.records) > len(entries)+maxRecords {
		i := slices.IndexFunc(s.records, func(record *status.Pool) bool { return !taken(record) })
		s.records = slices.Delete(s.records, i, i+1)
	}
}
