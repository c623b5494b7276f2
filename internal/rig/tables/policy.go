package tables

import (
	"context"
	"sync/atomic"

	"github.com/lodeminer/lode/backends"
)

// A Mode says how a device that is [backends.Info.Light] gets at a dataset. Any
// other device waits for the whole table.
type Mode int

// The modes.
const (
	Auto  Mode = iota // Mine from the cache until the table is built, if memory allows a table.
	Light             // Mine from the cache, and build no table.
	Full              // Wait for the table.
)

// An Observer is told of each build of a table.
type Observer interface {
	// DatasetBegins is called before a device builds or repairs a table, and holds
	// that up. The function that it returns is called afterwards, with any error.
	DatasetBegins(ctx context.Context, algorithm string, device backends.Info, epoch int) (ended func(error))
}

// A Policy is what the stores of all a rig's devices have in common.
type Policy struct {
	observer Observer
	ahead    bool
	serial   atomic.Bool
	turn     chan struct{} // holds a token during a serial build
}

// NewPolicy returns a policy that builds the next epoch's tables ahead of time, or does not.
func NewPolicy(observer Observer, ahead bool) *Policy {
	return &Policy{observer: observer, ahead: ahead, turn: make(chan struct{}, 1)}
}

// SetSerial lets only one card build a table at a time, and none ahead of time.
func (p *Policy) SetSerial(serial bool) { p.serial.Store(serial) }

func (p *Policy) takesTurns(device backends.Info) bool { return device.GPU && p.serial.Load() }

// awaitTurn waits until a device may build, and returns the function that ends its turn.
func (p *Policy) awaitTurn(ctx context.Context, device backends.Info) (done func(), _ error) {
	if !p.takesTurns(device) {
		return func() {}, nil
	}
	select {
	case p.turn <- struct{}{}:
		return func() { <-p.turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
