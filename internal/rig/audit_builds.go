package rig

import (
	"cmp"
	"time"

	"github.com/lodeminer/lode/internal/status"
)

const (
	// buildMemory is long enough that a run of quick blocks does not pass for a slow card.
	buildMemory = 5 * time.Minute
	// A device that waits for tables for over tooMuchWaiting of its time has a problem,
	// until that falls under bearableWaiting.
	tooMuchWaiting  = 0.5
	bearableWaiting = 0.35
)

// A buildAudit follows how much of a device's time goes to tables that are new at every
// block. The monitor owns it.
type buildAudit struct {
	waiting   float64 // the part of the recent time for which the lanes waited for a table
	excessive bool
	rate      float64 // when the device was last seen searching
}

// add takes a device's status at a review. Time that is spent on neither building nor
// searching says nothing of the builds.
func (a *buildAudit) add(device status.Device) {
	var waiting float64
	switch device.State {
	case status.BuildingDAG:
		waiting = 1
	case status.Mining:
		a.rate = cmp.Or(device.Hashrate, a.rate)
	default:
		return
	}
	a.waiting += (waiting - a.waiting) * reviewEvery.Seconds() / buildMemory.Seconds()
	a.excessive = a.waiting > tooMuchWaiting || a.excessive && a.waiting > bearableWaiting
}

// sustained returns a device's rate with its recent waits allowed for, or 0 if it is not at work.
func (a *buildAudit) sustained(device status.Device) float64 {
	if !device.AtWork() {
		return 0
	}
	return a.rate * (1 - a.waiting)
}

// auditBuilds reports a device that spends most of its time on tables, and works out its sustained rate.
func (d *duty) auditBuilds(now time.Time) {
	if !d.workload.miner.Spec.Rules.EpochIsHeight() {
		return
	}
	device := d.describe(now)
	d.builds.add(device)
	if searcher := d.current().searcher; searcher != nil {
		searcher.SetSustained(d.builds.sustained(device))
	}
	active := device.State == status.BuildingDAG || device.State == status.Mining
	d.showIf(d.builds.excessive && active, slowBuilds(d.info))
}
