package web

import (
	"encoding/json"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/statustest"
)

// A stretch is a time in which a rig has one state and rate, and is paid for all of it.
type stretch struct {
	length    time.Duration
	state     status.HealthState
	hashrate  float64
	algorithm string
}

// live returns the history of a rig that went through some stretches.
func live(stretches ...stretch) *history {
	h := new(history)
	s := status.Snapshot{Devices: make([]status.Device, 1)}
	accepted := map[string]float64{}
	for _, part := range stretches {
		step := sampleInterval
		if part.state == frozen {
			step, part.state = part.length, status.RigEarning
		}
		for range part.length / step {
			accepted[part.algorithm] += part.hashrate * step.Seconds()
			s.Taken, s.Algorithm, s.Health.State = s.Taken.Add(step), part.algorithm, part.state
			s.Devices[0].Hashrate, s.Devices[0].AcceptedHashes = part.hashrate, accepted[part.algorithm]
			h.add(statustest.Tally(s))
		}
	}
	return h
}

func fetch(t *testing.T, h *history, query string) (samples []sample) {
	t.Helper()
	response := httptest.NewRecorder()
	h.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/"+query, nil))
	if err := json.Unmarshal(response.Body.Bytes(), &samples); err != nil {
		t.Fatal(err)
	}
	return samples
}

func total(samples []sample) (all sample) {
	for _, s := range samples {
		all.Seconds, all.Outage, all.Credited = all.Seconds+s.Seconds, all.Outage+s.Outage, all.Credited+s.Credited
	}
	return all
}

func TestHistoryKeepsADayInBoundedMemory(t *testing.T) {
	var flapping []stretch
	for range 30 * 60 {
		flapping = append(flapping, stretch{time.Minute, frozen, 0, "a"}, stretch{sampleInterval, status.RigEarning, 1, "b"})
	}
	for name, h := range map[string]*history{"steady": live(stretch{30 * time.Hour, status.RigEarning, 100, "a"}), "flapping": live(flapping...)} {
		samples := fetch(t, h, "?after=0")
		if seconds := total(samples).Seconds; seconds < keptFor.Seconds() || len(samples) > maxMinutes+maxRecent {
			t.Errorf("%s: %d samples cover %v s", name, len(samples), seconds)
		}
	}
	if samples := fetch(t, live(stretch{30 * time.Hour, status.RigEarning, 100, "a"}), "?after=0"); len(samples) > 24*60+1+maxRecent {
		t.Errorf("a steady rig keeps %d samples", len(samples))
	}
}

func TestHistoryGivesTheRecentSamplesOrThoseAskedFor(t *testing.T) {
	h := live(stretch{time.Hour, status.RigEarning, 100, "a"})
	if samples := fetch(t, h, ""); len(samples) != maxRecent || samples[0].Uptime != 2702 || samples[0].AcceptedHashes != 270200 {
		t.Errorf("%d samples, starting with %+v", len(samples), samples[0])
	}
	if samples := fetch(t, h, "?after=3596"); len(samples) != 2 {
		t.Errorf("got %+v", samples)
	}
}

func TestHistoryKeepsOutagesToTheSecond(t *testing.T) {
	earning := stretch{10 * time.Minute, status.RigEarning, 100, "a"}
	samples := fetch(t, live(earning, stretch{4 * time.Second, status.RigNotEarning, 0, "a"}, earning,
		stretch{35 * time.Second, frozen, 0, "a"}, earning, earning), "?after=0")
	if all := total(samples); all.Outage != 39 || all.Credited != 240000 || all.Seconds != 2439 {
		t.Errorf("in all: %+v", all)
	}
	for _, state := range []status.HealthState{status.RigNotEarning, frozen} {
		if !slices.ContainsFunc(samples, func(s sample) bool { return s.State == state }) {
			t.Errorf("no minute is marked %s", state)
		}
	}
}

func TestHistoryMixesNoAlgorithms(t *testing.T) {
	rates := map[string]float64{"slow": 1, "fast": 1e9}
	slow, fast := stretch{90 * time.Second, status.RigEarning, 1, "slow"}, stretch{20 * time.Minute, status.RigEarning, 1e9, "fast"}
	for _, s := range fetch(t, live(slow, fast, slow, fast), "?after=0") {
		if want := rates[s.Algorithm]; math.Abs(s.Hashrate/want-1) > 1e-9 || float64(s.Credited) > want*s.Seconds {
			t.Errorf("got %+v", s)
		}
	}
}
