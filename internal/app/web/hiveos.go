package web

import (
	"math"

	"github.com/lodeminer/lode/internal/status"
)

// hiveStats is what HiveOS wants from a custom miner. Each list has an entry
// per device, null where it is unknown.
type hiveStats struct {
	Total     float64   `json:"total_khs"`
	Rates     []float64 `json:"hs"`
	RateUnit  string    `json:"hs_units"`
	Celsius   []*int    `json:"temp"`
	Fans      []*int    `json:"fan"` // percent
	Buses     []*int    `json:"bus_numbers"`
	Uptime    int       `json:"uptime"`
	Version   string    `json:"ver"`
	Shares    [2]uint64 `json:"ar"` // accepted, rejected
	Algorithm string    `json:"algo"`
}

func newHiveStats(snapshot status.Snapshot) hiveStats {
	total := snapshot.Total()
	return hiveStats{
		Total:     total.Hashrate / 1e3,
		Rates:     each(snapshot.Devices, func(d status.Device) float64 { return d.Hashrate / 1e3 }),
		RateUnit:  "khs",
		Celsius:   each(snapshot.Devices, func(d status.Device) *int { return whole(d.Sensors.Celsius, 1) }),
		Fans:      each(snapshot.Devices, func(d status.Device) *int { return whole(d.Sensors.Fan, 100) }),
		Buses:     each(snapshot.Devices, busNumber),
		Uptime:    int(snapshot.Uptime().Seconds()),
		Version:   snapshot.Version,
		Shares:    [2]uint64{total.Shares[status.Accepted], total.Shares[status.Rejected]},
		Algorithm: snapshot.Algorithm,
	}
}

func whole(reading *float64, scale float64) *int {
	if reading == nil {
		return nil
	}
	return new(int(math.Round(*reading * scale)))
}

func busNumber(device status.Device) *int {
	if bus, ok := device.Bus(); ok {
		return &bus
	}
	return nil
}
