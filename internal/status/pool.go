package status

import "time"

// A Pool is one of the pools that the operator named.
type Pool struct {
	URL     string // without the login
	User    string
	Dialect string // empty until it is known
	Node    *Node  // nil unless it is a node

	Up         bool   // logged in, or answering probes
	Active     bool   // the source of the current job
	Reconnects uint64 // connections that gave work, after the first
	Failures   uint64 // attempts to connect that gave no work

	LastError   string // why a connection last failed or ended; empty if none has
	LastErrorAt time.Time

	Difficulty  float64
	ShareHashes float64 // how many hashes a share takes at that difficulty
	JobID       string
	LastJob     time.Time // zero before the first
	LastShare   time.Time // the last accepted one

	Shares             Shares
	Rejects            map[RejectReason]uint64 // adds up to Shares[Rejected]
	AcceptedDifficulty float64                 // summed over shares, like RejectedDifficulty
	RejectedDifficulty float64
	ShareLatency       Histogram
	JobSwitch          Histogram // from a job's arrival to each device's first batch of it
}

// A RejectReason is a class of the many words with which pools refuse a share.
type RejectReason string

// The reasons for a reject.
const (
	RejectLowDifficulty RejectReason = "low_difficulty"
	RejectDuplicate     RejectReason = "duplicate"
	RejectUnauthorized  RejectReason = "unauthorized"
	RejectMalformed     RejectReason = "malformed" // a bad time, nonce, size or proof
	RejectOther         RejectReason = "other"
)

// RejectReasons lists every reason.
var RejectReasons = []RejectReason{RejectLowDifficulty, RejectDuplicate, RejectUnauthorized, RejectMalformed, RejectOther}
