package rig

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/app/config"
	"github.com/lodeminer/lode/internal/miner"
	"github.com/lodeminer/lode/kernels"
)

var datasets = map[config.Word]backends.CPUDataset{
	"auto":  backends.DatasetAuto,
	"light": backends.DatasetLight,
	"full":  backends.DatasetFull,
}

// CheckIntensities refuses a list that does not have one for each card.
func (r *Rig) CheckIntensities(list config.Intensities) error {
	if count := len(cards(r.Devices)); len(list) > 1 && count > 0 && len(list) != count {
		return fmt.Errorf("--intensity has %d values, and the cards number %d: give one for all, or one for each", len(list), count)
	}
	return nil
}

// Tune gives each device its options. A kernel goes to those that have it.
func (r *Rig) Tune(spec *kernels.Spec, kernel string, tuning config.Tuning) (tuned []miner.Device) {
	kernel, intensities := strings.ToLower(kernel), tuning.Intensity
	for _, device := range r.Devices {
		options := backends.Options{
			Threads:    cmp.Or(tuning.Threads, len(tuning.CPUAffinity.Processors)),
			CPUDataset: datasets[tuning.CPUDataset],
		}
		if slices.Contains(device.Kernels(spec), kernel) {
			options.Kernel = kernel
		}
		if len(intensities) > 0 {
			options.Intensity = intensities[0]
		}
		if len(intensities) > 1 && device.Info().GPU {
			intensities = intensities[1:]
		}
		tuned = append(tuned, miner.Device{Device: device, Options: options})
	}
	return tuned
}
