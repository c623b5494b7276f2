package web

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/lodeminer/lode/internal/host/freeze"
	"github.com/lodeminer/lode/internal/status"
)

const (
	sampleInterval = 2 * time.Second
	// maxSampleGap is the longest that a running process goes between two samples.
	maxSampleGap = 10 * time.Second

	// The newest samples are kept as they were taken, and the rest by the minute.
	maxRecent  = int(15 * time.Minute / sampleInterval)
	keptFor    = 24 * time.Hour
	maxMinutes = 2 * int(keptFor/time.Minute) // any two in a row cover a minute
)

// frozen is the state of a time in which the process was stopped or suspended.
const frozen status.HealthState = "frozen"

// gravity lists the states from the best to the worst.
var gravity = []status.HealthState{
	status.RigEarning, status.RigStarting, status.RigPaused, status.RigDegraded, status.RigNotEarning, frozen,
}

// A history keeps a day of rates and verdicts for the page's chart.
type history struct {
	mu      sync.Mutex
	taken   time.Time // of the last sample
	minutes []sample
	recent  []sample
}

// A sample covers the time since the one before, so a list of them has no holes.
type sample struct {
	Uptime         float64 `json:"uptime_seconds"` // at its end, like AcceptedHashes
	Hashrate       float64 `json:"hashes_per_second"`
	AcceptedHashes number  `json:"accepted_hashes"`

	Algorithm string             `json:"algorithm"`
	Seconds   float64            `json:"seconds"`
	Credited  number             `json:"credited_hashes,omitempty"`
	State     status.HealthState `json:"state"`                    // the worst
	Outage    float64            `json:"outage_seconds,omitempty"` // not earning, or frozen
}

func (h *history) record(ctx context.Context, rig status.Rig) {
	ticker := time.NewTicker(sampleInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			h.add(rig.Snapshot())
		case <-ctx.Done():
			return
		}
	}
}

func (h *history) add(snapshot status.Snapshot) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.recent, h.taken = append(h.recent, h.measure(snapshot)), snapshot.Taken
	if len(h.recent) > maxRecent {
		h.archive(h.recent[0])
		h.recent = slices.Delete(h.recent, 0, 1)
	}
}

// measure returns the sample that a snapshot ends.
func (h *history) measure(snapshot status.Snapshot) sample {
	total := snapshot.Total()
	s := sample{
		Uptime: snapshot.Uptime().Seconds(), Hashrate: total.Hashrate, AcceptedHashes: number(total.AcceptedHashes),
		Algorithm: snapshot.Algorithm, Seconds: sampleInterval.Seconds(), State: snapshot.Health.State,
	}
	last := sample{Algorithm: s.Algorithm}
	if len(h.recent) > 0 {
		last = h.recent[len(h.recent)-1]
		s.Seconds = freeze.Elapsed(h.taken, snapshot.Taken).Seconds()
		if freeze.Between(h.taken, snapshot.Taken, maxSampleGap) {
			s.State, s.Hashrate = frozen, 0
		}
	}
	if s.Algorithm == last.Algorithm && s.AcceptedHashes > last.AcceptedHashes {
		s.Credited = s.AcceptedHashes - last.AcceptedHashes
	}
	if s.State == frozen || s.State == status.RigNotEarning {
		s.Outage = s.Seconds
	}
	return s
}

// archive adds a sample to the last minute, or begins another and drops the oldest.
func (h *history) archive(s sample) {
	if n := len(h.minutes); n > 0 && h.minutes[n-1].absorb(s) {
		return
	}
	h.minutes = append(h.minutes, s)
	first, covered := len(h.minutes), 0.0
	for first > 0 && covered < keptFor.Seconds() && len(h.minutes)-first < maxMinutes {
		first--
		covered += h.minutes[first].Seconds
	}
	h.minutes = slices.Delete(h.minutes, 0, first)
}

// absorb extends a sample by the next, unless that would mix two algorithms or
// make it longer than about a minute.
func (s *sample) absorb(next sample) bool {
	seconds := s.Seconds + next.Seconds
	if next.Algorithm != s.Algorithm || seconds > (time.Minute+sampleInterval/2).Seconds() {
		return false
	}
	if seconds > 0 {
		s.Hashrate = (s.Hashrate*s.Seconds + next.Hashrate*next.Seconds) / seconds
	}
	s.Uptime, s.AcceptedHashes, s.Seconds = next.Uptime, next.AcceptedHashes, seconds
	s.Credited += next.Credited
	s.Outage += next.Outage
	if slices.Index(gravity, next.State) > slices.Index(gravity, s.State) {
		s.State = next.State
	}
	return true
}

// ServeHTTP gives the recent samples, or with ?after=SECONDS, all that end later
// than that uptime.
func (h *history) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	serveJSON(func() []sample {
		h.mu.Lock()
		defer h.mu.Unlock()
		samples := []sample{}
		after, err := strconv.ParseFloat(r.FormValue("after"), 64)
		if err == nil {
			samples = append(samples, h.minutes...)
		}
		return slices.DeleteFunc(append(samples, h.recent...), func(s sample) bool { return s.Uptime <= after })
	})(w, r)
}
