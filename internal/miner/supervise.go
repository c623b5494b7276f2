package miner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/logs"
)

// A device is given up at maxFailures. Each failure doubles the wait before a
// restart, and a healthyRun clears the count. An engine that had to be abandoned
// counts as hangFailures, since only a new process gets its memory back.
const (
	maxFailures  = 5
	hangFailures = 3
	firstBackoff = time.Second
	healthyRun   = 10 * time.Minute
)

// How often a device is tried again whose trouble is no failure of its own.
const (
	busyRetry   = 5 * time.Second
	driverRetry = 30 * time.Second
	unfitRetry  = 5 * time.Minute // or at the next epoch
)

// An outage is why a device is out of service.
type outage int

const (
	inService    outage = iota // which includes being restarted
	unfit                      // for the algorithm, or for this epoch
	unresponsive               // it has never answered its driver
	givenUp                    // only a new process can cure it
)

// A supervisor keeps one device mining.
type supervisor struct {
	*device
	failures int
	leaked   bool // an abandoned engine may still hold the card's memory
}

// run ends with ctx, or when the device is out of service for good. The shares
// are submitted with submitting.
func (s *supervisor) run(ctx, submitting context.Context) {
	for {
		began := time.Now()
		w := &worker{device: s.device, submitting: submitting}
		err := w.run(ctx)
		if ctx.Err() != nil {
			w.close()
			return
		}
		if time.Since(began) >= healthyRun {
			s.failures = 0
		}
		if !errors.Is(err, errLongPause) {
			s.fail(err)
		}
		if !s.recover(ctx, w, err) {
			return
		}
	}
}

// recover closes a worker that has ended, and waits for as long as its error
// calls for. It reports whether the device is to be opened again.
func (s *supervisor) recover(ctx context.Context, w *worker, err error) bool {
	closed := w.close()
	s.leaked = s.leaked || !closed
	if errors.Is(err, errLongPause) {
		logs.Send(s.log, event.DeviceReleased{Device: s.info.ID})
		return s.awaitResume(ctx)
	}

	var retry bool
	switch {
	case errors.Is(err, backends.ErrSticky):
		s.retire(givenUp, err, false)
	case !closed:
		retry = s.backOff(ctx, err, hangFailures)
	case errors.Is(err, backends.ErrUnfit) && s.failures == 0:
		// After a failure, a card may lack memory only because of that failure.
		retry = s.awaitEpoch(ctx, err, w.epochOver)
	case s.miner.config.Benchmark:
		s.retire(givenUp, err, false)
	case errors.Is(err, backends.ErrBusy) && !s.leaked:
		retry = !await(ctx.Done(), busyRetry)
	case errors.Is(err, backends.ErrDriver) && !s.hasOpened():
		// A restart would stop the other cards, and find this one as it is.
		s.retire(unresponsive, err, true)
		retry = !await(ctx.Done(), driverRetry)
	default:
		retry = s.backOff(ctx, err, 1)
	}
	if retry {
		s.update(func() { s.phase, s.outage = status.Starting, inService })
		s.counts.restarts.Add(1)
	}
	return retry
}

// backOff counts failures, and waits for a restart if there is to be one.
func (s *supervisor) backOff(ctx context.Context, err error, failures int) bool {
	s.failures += failures
	if s.failures >= maxFailures || s.miner.config.Benchmark {
		s.retire(givenUp, err, false)
		return false
	}
	wait := firstBackoff << (s.failures - 1)
	logs.Send(s.log, event.DeviceRestarting{Device: s.info.ID, In: wait})
	return !await(ctx.Done(), wait)
}

// awaitEpoch retires an unfit device. If it got as far as an epoch's dataset,
// it is tried again later, as another epoch may fit.
func (s *supervisor) awaitEpoch(ctx context.Context, err error, epochOver <-chan struct{}) bool {
	s.retire(unfit, err, epochOver != nil)
	if epochOver == nil {
		return false
	}
	select {
	case <-epochOver:
	case <-time.After(unfitRetry):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// awaitResume reports whether the operator's pause ended before ctx did.
func (s *supervisor) awaitResume(ctx context.Context) bool {
	s.forgetEngine()
	for {
		restScope, _ := s.mayMine()
		if !s.isPaused() {
			s.update(func() { s.phase = status.Starting })
			return true
		}
		select {
		case <-restScope.Done():
		case <-ctx.Done():
			return false
		}
	}
}

// retire takes the device out of service, and stops the miner if it cannot or
// should not go on without it.
func (s *supervisor) retire(why outage, err error, mayReturn bool) {
	s.update(func() { s.outage = why })
	if why == givenUp {
		s.clear(status.DeviceBusy, status.DeviceUnfit)
		s.raise(deviceGivenUp(err))
	}
	m := s.miner
	var outages []outage
	for _, d := range m.devices() {
		d.update(func() { outages = append(outages, d.outage) })
	}
	// A card that was not found may be fit, so then the settings are not to blame.
	allUnfit := !slices.ContainsFunc(outages, func(o outage) bool { return o != unfit }) &&
		!slices.ContainsFunc(m.config.Problems.List(), func(p status.Problem) bool { return p.Subject.Kind == status.OfDevice })

	err = fmt.Errorf("%s: %w", s.info.ID, err)
	switch anyLeft := slices.Contains(outages, inService); {
	case s.listed.Err() != nil: // new settings have just replaced it
	case allUnfit && !m.Proven():
		m.stop(fmt.Errorf("%w: %w", ErrUnfit, err))
	case allUnfit && mayReturn:
		// A new process would find the same, and then blame the settings. This one
		// stays, with its problems, until the pool's epoch fits again.
	case !anyLeft:
		m.stop(fmt.Errorf("%w: no device is left: %w", ErrRestart, err))
	case why == givenUp && !m.settings().ContinueOnFailure:
		m.stop(fmt.Errorf("%w: a device cannot be recovered: %w", ErrRestart, err))
	case !mayReturn:
		logs.Send(s.log, event.DeviceRetired{Device: s.info.ID})
	}
}
