// Package source is where the miner meets whatever gives it jobs: a list of
// pools, a vault, or a benchmark.
package source

import (
	"context"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/stratum"
	"github.com/lodeminer/lode/work"
)

// A Source gives jobs and takes shares.
type Source interface {
	// Run feeds sink until ctx ends. It then takes up to 1.25 s to settle
	// the shares it holds, and returns nil. An error means it has given up.
	Run(ctx context.Context, sink Sink) error
	// Submit takes a share, and blocks while its queue is full, which slows
	// the device. Each share gets one verdict, even if ctx ends first.
	Submit(ctx context.Context, share work.Share)
	// Switched notes how long a device took to start on a job.
	Switched(job *work.Job, after time.Duration)
	// Describe adds what the source knows to a snapshot whose devices are
	// filled in. It never blocks.
	Describe(snapshot *status.Snapshot)
}

// A Sink is the miner, as a source sees it. Its methods never block, and may
// be called from any goroutine.
type Sink interface {
	// SetJob replaces the current job. With nil, the devices idle.
	SetJob(job *work.Job)
	// Judge tells what became of a share.
	Judge(verdict stratum.Verdict)
	// Hashrate returns the hashes per second of all devices together. It does not fall to 0
	// during the usual wait for a new block's table.
	Hashrate() float64
}
