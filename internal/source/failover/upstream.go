package failover

import (
	"context"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/stratum"
	"github.com/lodeminer/lode/work"
)

// An Upstream is a server that gives jobs and takes shares, with the settings
// for reaching it. [Stratum] makes an upstream of each pool.
type Upstream interface {
	Info() Info
	// Equal reports whether other is the same server with the same settings.
	Equal(other Upstream) bool
	// NewClient returns a client that is not yet connected. It fails if the
	// settings cannot work together, or with config's rules.
	NewClient(config Config, handler stratum.Handler) (Client, error)
}

// Info is what the log and the status say of an upstream. It holds no password.
type Info struct {
	URL, User string
}

// A Client connects to one upstream, as often as it is run.
type Client interface {
	// Run makes one connection, and serves jobs and shares on it until it fails
	// or ctx ends. In the second case it takes up to 1.25 s to settle its
	// shares. Its jobs carry the number connection. Calls never overlap.
	//
	// The error is never nil, and may be a [*ConnectionError] or a
	// [*stratum.RedirectError]. If the upstream fell silent, it has a method Timeout
	// that returns true.
	Run(ctx context.Context, connection uint64) error
	// Submit takes a share, and blocks while its queue is full. Each share gets
	// one verdict, even if its connection has ended or ctx ends.
	Submit(ctx context.Context, share work.Share)
}

// A NodeClient is the [Client] of a coin's own node. Its shares are whole
// blocks: rare, and good on any connection.
type NodeClient interface {
	Client
	// Describe returns the node's figures. It never blocks, and never calls the handler.
	Describe() status.Node
}

// A ConnectionError is the end of a connection, with a known cause. Any other error
// counts as [status.PoolLoginRefused] if it wraps [stratum.ErrLogin], as
// [status.PoolSilent] if it is a timeout, and otherwise as [status.PoolDown].
type ConnectionError struct {
	Err  error
	Code status.Code
	Cure string // if empty, the code's usual cure is shown
}

func (e *ConnectionError) Error() string { return e.Err.Error() }
func (e *ConnectionError) Unwrap() error { return e.Err }
