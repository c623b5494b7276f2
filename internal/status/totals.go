package status

import (
	"fmt"
	"slices"
	"time"
)

// Uptime is how long the miner had run when the snapshot was taken.
func (s Snapshot) Uptime() time.Duration { return s.Taken.Sub(s.Started) }

// AlgorithmTime is how long the snapshot's algorithm has been mined, and so the
// time that its hashes took.
func (s Snapshot) AlgorithmTime() time.Duration { return s.Uptime() - s.OtherTime }

// Total adds up the devices' hashes, rates and shares.
func (s Snapshot) Total() Device {
	total := Device{Shares: Shares{}}
	for _, device := range append(slices.Clip(s.Devices), s.Removed) {
		total.Hashes += device.Hashes
		total.Hashrate += device.Hashrate
		total.AcceptedHashes += device.AcceptedHashes
		for result, count := range device.Shares {
			total.Shares[result] += count
		}
	}
	return total
}

// CurrentPool returns the active pool, or else the first, or else a blank one.
func (s Snapshot) CurrentPool() Pool {
	for _, pool := range s.Pools {
		if pool.Active {
			return pool
		}
	}
	if len(s.Pools) == 0 {
		return Pool{}
	}
	return s.Pools[0]
}

// Building reports whether the device has a DAG under way, and so a Progress.
func (d Device) Building() bool { return d.State == BuildingDAG || d.Filling }

// Bus returns the bus number in the device's PCI address, if it has one.
func (d Device) Bus() (bus int, ok bool) {
	var domain int
	_, err := fmt.Sscanf(d.PCI, "%x:%x:", &domain, &bus)
	return bus, err == nil
}

// Mean is the average of the durations, or 0 if there were none.
func (h Histogram) Mean() time.Duration {
	return h.Sum / time.Duration(max(h.Count, 1))
}
