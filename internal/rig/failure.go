package rig

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lodeminer/lode/internal/status"
)

// These are the errors with which a rig fails for want of devices.
var (
	// ErrRestart means that a new process may succeed where this one failed.
	ErrRestart = errors.New("lode needs a restart")
	// ErrUnfit means that no device could ever mine with these settings.
	ErrUnfit = errors.New("no device can mine")
)

// An outage is why a device is out of service.
type outage struct {
	err       error
	since     time.Time
	unfit     bool // The device is unfit for the algorithm, or for this epoch.
	mayReturn bool // The device will be tried again.
	fatal     bool // The operator wants a new process rather than to mine without it.
}

// Working returns a context that ends when the rig cannot go on with its present plan,
// and needs another plan or Close. Its cause is [ErrRestart], [ErrUnfit] or a source's error.
func (r *Rig) Working() context.Context { return r.lineup.Load().working }

// Proven reports whether any device has been ready to search in its present duty.
func (r *Rig) Proven() bool { return r.lineup.Load().proven() }

// Starting reports whether the rig is not yet proven, and a device is working on that.
func (r *Rig) Starting() bool {
	l := r.lineup.Load()
	return !l.proven() && slices.ContainsFunc(l.duties, (*duty).starting)
}

func (l *lineup) proven() bool {
	return slices.ContainsFunc(l.duties, func(d *duty) bool { return d.current().proven })
}

// review fails the present plan if the rig cannot or should not go on with it. It
// is called after anything that may have brought that about.
func (r *Rig) review() {
	l := r.lineup.Load()
	err := l.failure(r.config.Problems)
	if err != nil && l.working.Err() == nil && r.life.Err() == nil {
		if !r.config.Benchmark {
			r.logHealth() // The cures are needed most now.
		}
		l.fail(err)
	}
}

func (l *lineup) failure(process *status.Problems) error {
	for _, w := range l.workloads {
		if err := w.failure(); err != nil {
			return err
		}
	}
	var outages []*outage
	for _, d := range l.duties {
		if o := d.current().outage; o != nil {
			outages = append(outages, o)
		}
	}
	if len(outages) == 0 {
		return nil
	}
	slices.SortStableFunc(outages, func(a, b *outage) int { return b.since.Compare(a.since) })
	latest, fatal := outages[0], find(outages, func(o *outage) bool { return o.fatal })
	allOut := len(outages) == len(l.duties)
	// A card that was not found may be fit, so then the settings are not to blame.
	allUnfit := allOut && !slices.ContainsFunc(outages, func(o *outage) bool { return !o.unfit }) &&
		!slices.ContainsFunc(process.List(), func(p status.Problem) bool { return p.Subject.Kind == status.OfDevice })

	switch {
	case allUnfit && !l.proven():
		return fmt.Errorf("%w: %w", ErrUnfit, latest.err)
	case allUnfit && latest.mayReturn:
		// A new process would find the same, and then blame the settings. This process
		// stays, with its problems, until the pool's epoch fits again.
	case allOut:
		return fmt.Errorf("%w: no device is left: %w", ErrRestart, latest.err)
	case fatal != nil:
		return fmt.Errorf("%w: a device cannot be recovered: %w", ErrRestart, fatal.err)
	}
	return nil
}
