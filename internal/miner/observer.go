package miner

import (
	"context"
	"slices"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/status"
)

// An Observer is told what a miner does. The methods that take a context hold up
// what they announce, and must return soon. The others must not block.
type Observer interface {
	// AlgorithmStarts is called before devices are opened for an algorithm: first
	// all of them, and then any that new settings add.
	AlgorithmStarts(ctx context.Context, algorithm string, devices []backends.Info)
	// DatasetBegins is called before a device builds or repairs a dataset. The
	// function that it returns is called afterwards, with any error.
	DatasetBegins(ctx context.Context, algorithm string, device backends.Info, epoch int) (ended func(error))
	// ProblemBegins is called again if the problem's impact grows.
	ProblemBegins(algorithm string, problem status.Problem)
	ProblemEnds(algorithm string, problem status.Problem)
}

// announceStart lets the observer ready for the algorithm those of the devices
// that were not mining it before.
func (m *Miner) announceStart(ctx context.Context, devices, before []*device) {
	var added []backends.Info
	for _, d := range devices {
		if !slices.ContainsFunc(before, func(old *device) bool { return old.info.ID == d.info.ID }) {
			added = append(added, d.info)
		}
	}
	if m.config.Observer != nil && len(added) > 0 {
		m.config.Observer.AlgorithmStarts(ctx, m.config.Spec.Name, added)
	}
}

func (d *device) announceBuild(ctx context.Context, epoch int) (ended func(error)) {
	config := d.miner.config
	if config.Observer == nil {
		return func(error) {}
	}
	return config.Observer.DatasetBegins(ctx, config.Spec.Name, d.info, epoch)
}
