package miner

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lodeminer/lode/internal/status"
)

// A history is what outlasts a miner, and passes to the one that replaces it.
type history struct {
	started time.Time
	health  healthLog

	mu         sync.Mutex
	algorithms map[string]*shareStats
	slots      map[string]*slot // by device ID
	pausedAll  bool             // which holds for a device that is added later too

	// The algorithm being mined, since when, and the time that each had before.
	current string
	since   time.Time
	spent   map[string]time.Duration
}

// A slot is a device's place in the rig, whatever it mines and however it is set.
type slot struct {
	inUse  chan struct{} // holds a token while a supervisor has the device
	paused bool
	// These are the temperatures for which the card rests, or nil.
	coreReached, memoryReached atomic.Pointer[float64]
}

func newHistory(algorithm string) *history {
	now := time.Now()
	return &history{
		started: now, health: healthLog{logged: status.Health{State: status.RigStarting}},
		algorithms: make(map[string]*shareStats), slots: make(map[string]*slot),
		current: algorithm, since: now, spent: make(map[string]time.Duration),
	}
}

// statsOf returns an algorithm's counters, which go on where they last stood.
func (h *history) statsOf(algorithm string, fresh *shareStats) *shareStats {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.algorithms[algorithm] == nil {
		h.algorithms[algorithm] = fresh
	}
	return h.algorithms[algorithm]
}

func (h *history) slotOf(id string) *slot {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.slots[id] == nil {
		h.slots[id] = &slot{inUse: make(chan struct{}, 1), paused: h.pausedAll}
	}
	return h.slots[id]
}

func (h *history) isPaused(id string) bool {
	slot := h.slotOf(id)
	h.mu.Lock()
	defer h.mu.Unlock()
	return slot.paused
}

// setPaused notes the operator's wish for a device, or for all with "".
func (h *history) setPaused(id string, paused bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.pausedAll = paused && (id == "" || h.pausedAll)
	for slotID, slot := range h.slots {
		if id == "" || id == slotID {
			slot.paused = paused
		}
	}
}

// switchTo notes that the devices now mine an algorithm.
func (h *history) switchTo(algorithm string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	now := time.Now()
	h.spent[h.current] += now.Sub(h.since)
	h.current, h.since = algorithm, now
}

// miners lists every algorithm's time and counts, with one algorithm first.
func (h *history) miners(first string, now time.Time) []status.Miner {
	h.mu.Lock()
	defer h.mu.Unlock()
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(h.algorithms)), func(name string) bool { return name == first })
	var miners []status.Miner
	for _, name := range append([]string{first}, others...) {
		miner := status.Miner{Algorithm: name, Time: h.spent[name], Devices: h.algorithms[name].work()}
		if name == h.current {
			miner.Time += now.Sub(h.since)
		}
		miners = append(miners, miner)
	}
	return miners
}
