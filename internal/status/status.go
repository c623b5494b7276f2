// Package status is the miner as seen from outside. The metrics, the status
// page, the APIs and the log all read one [Snapshot].
package status

import "time"

// A Snapshot is a copy of the miner's state. It holds no password.
type Snapshot struct {
	Version   string
	Algorithm string
	Started   time.Time
	Taken     time.Time
	// OtherTime is how much of the time since Started went to other algorithms.
	OtherTime time.Duration

	Health  Health
	Devices []Device
	// Removed adds up the hashes and shares of devices that a reload took away.
	Removed Device
	Pools   []Pool // in order of preference; none when mining alone

	BestShare float64 // the highest difficulty that a share has met
	Epoch     *int    // nil without a dataset
	Coins     *Coins  // nil without a vault
	// DifficultyHashes is that of the algorithm: see the function of this name.
	DifficultyHashes float64
	// Uncredited counts all devices' hashes since the last accepted share.
	Uncredited uint64

	RecentShares []Share // oldest first, like Events
	Events       []Event
}

// A State is what a device is doing.
type State string

// The states of a device.
const (
	Starting    State = "starting"
	Idle        State = "idle" // there is no work
	Mining      State = "mining"
	BuildingDAG State = "building_dag"
	Paused      State = "paused"
	TooHot      State = "too_hot"
	Failed      State = "failed"
)

// States lists every state.
var States = []State{Starting, Idle, Mining, BuildingDAG, Paused, TooHot, Failed}

// A Device is one card or processor.
type Device struct {
	ID      string
	Backend string
	Model   string
	PCI     string
	Kernel  string

	State    State
	Progress float64 // of the DAG, from 0 to 1, while it is being built
	Fault    string  // why it last failed
	Restarts uint64
	// Light is whether it computes each item of the DAG from the cache, which is
	// far slower, and Filling whether it builds the DAG meanwhile.
	Light, Filling bool

	// Hashes are those of the snapshot's algorithm. Shares are those of every
	// algorithm that was mined, and OtherShares the part that is not this one's.
	Hashes         uint64
	Hashrate       float64 // per second, over the last few
	Shares         Shares
	OtherShares    Shares
	AcceptedHashes float64 // the work that its accepted shares stand for
	Sensors        Sensors
}

// A Result is what became of a share.
type Result string

// The results of a share.
const (
	Accepted Result = "accepted"
	Rejected Result = "rejected"
	Stale    Result = "stale"   // its job died first, by the pool's word or before it was sent
	Invalid  Result = "invalid" // a device's false find, never sent
	Lost     Result = "lost"    // its connection died before an answer came
)

// Results lists every result.
var Results = []Result{Accepted, Rejected, Stale, Invalid, Lost}

// Shares counts shares by result.
type Shares map[Result]uint64

// Coins are the DETI coins that this run has found, and where they are kept.
type Coins struct {
	Vault   string
	ByValue map[int]uint64
	// InVault counts those of every run. It is nil until the vault has been read.
	InVault *uint64
	// Expected is the mean time to the next at the present rate; 0 at none.
	Expected time.Duration
}

// A Share is one that has been judged.
type Share struct {
	Time       time.Time
	Device     string
	Result     Result
	Reason     string
	Difficulty float64 // the highest that it meets
	Latency    time.Duration
}

// An Event is a line of the log that is worth a second look.
type Event struct {
	Time  time.Time
	Level string // "info", "warn" or "error"
	Text  string
}

// A Miner is what the HTTP server and the legacy APIs look at and control.
type Miner interface {
	// Snapshot never waits for a device, a sensor or a pool.
	Snapshot() Snapshot
	// SetPaused pauses or resumes the device with an ID, or all of them for "".
	// It fails only for an unknown ID.
	SetPaused(device string, paused bool) error
}
