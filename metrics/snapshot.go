package metrics

import "github.com/lodeminer/lode/internal/status"

// A snapshot and its parts. Later releases may add fields, so name those that
// you set. What is left zero is shown as zero, or left out if that would mislead.
type (
	// A Snapshot is a miner's state at one moment.
	Snapshot = status.Snapshot

	// A Device is one card or processor.
	Device = status.Device
	// A State is what a device is doing, such as "mining".
	State = status.State
	// Sensors are a card's readings. One that cannot be read is nil.
	Sensors = status.Sensors
	// A Throttle is a reason for which a card is slowed, such as "thermal".
	Throttle = status.Throttle

	// A Pool is one of those that the miner may work for.
	Pool = status.Pool
	// A Node is what is known of a pool that is a coin's own node.
	Node = status.Node
	// Shares counts shares by result.
	Shares = status.Shares
	// A Result is what became of a share, such as "accepted".
	Result = status.Result
	// A RejectReason is why a pool refused a share, such as "duplicate".
	RejectReason = status.RejectReason
	// A Histogram counts durations. Fill it with its Observe method.
	Histogram = status.Histogram
	// Coins are the DETI coins that have been found.
	Coins = status.Coins

	// Health is the verdict on the rig. A snapshot's Assess method works it out
	// from the devices and the problems.
	Health = status.Health
	// A HealthState says whether the rig earns, such as "degraded".
	HealthState = status.HealthState
	// A Problem is something wrong with the rig.
	Problem = status.Problem
	// A Code names a kind of problem, such as "pool_down".
	Code = status.Code
	// A Subject is what has a problem.
	Subject = status.Subject
	// A SubjectKind is "pool", "device" or "process".
	SubjectKind = status.SubjectKind
	// An Impact is what a problem does to the earnings.
	Impact = status.Impact
)

// The impacts of a problem. The other sets of values are strings, spelled as
// the labels that docs/monitoring.md lists.
const (
	Harmless = status.Harmless
	Reduces  = status.Reduces
	Stops    = status.Stops
)
