package miner

import (
	"context"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/status"
)

// An Observer is told what a miner does. The methods that take a context hold up
// what they announce, and must return soon. The others must not block.
type Observer interface {
	// AlgorithmStarts is called before any device is opened.
	AlgorithmStarts(ctx context.Context, algorithm string, devices []backends.Info)
	// DatasetBegins is called before a device builds or repairs a dataset. The
	// function that it returns is called afterwards, with any error.
	DatasetBegins(ctx context.Context, algorithm string, device backends.Info, epoch int) (ended func(error))
	ProblemBegins(algorithm string, problem status.Problem)
	ProblemEnds(algorithm string, problem status.Problem)
}

// announceStart lets the observer ready the rig for the algorithm.
func (m *Miner) announceStart(ctx context.Context) {
	if m.config.Observer == nil {
		return
	}
	var devices []backends.Info
	for _, d := range m.devices() {
		devices = append(devices, d.info)
	}
	m.config.Observer.AlgorithmStarts(ctx, m.config.Spec.Name, devices)
}

func (d *device) announceBuild(ctx context.Context, epoch int) (ended func(error)) {
	config := d.miner.config
	if config.Observer == nil {
		return func(error) {}
	}
	return config.Observer.DatasetBegins(ctx, config.Spec.Name, d.info, epoch)
}
