package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/lodeminer/lode/backends/cpu"
	"github.com/lodeminer/lode/backends/cuda"
	"github.com/lodeminer/lode/backends/opencl"
	"github.com/lodeminer/lode/internal/app/catalog"
	"github.com/lodeminer/lode/internal/app/hardware"
	"github.com/lodeminer/lode/internal/app/settings"
	"github.com/lodeminer/lode/kernels"
)

// allBackends lists the backends in order of preference, with the processor's last.
var allBackends = hardware.Backends{
	cuda.Backend,
	opencl.Backend,
	cpu.Backend,
}

func algorithmNames() (names []string) {
	for _, spec := range catalog.Algorithms {
		names = append(names, spec.Name)
	}
	return names
}

// findAlgorithm takes a name or an alias in any letter case, or "" for the
// catalog's first algorithm.
func findAlgorithm(name string) (*kernels.Spec, error) {
	if spec := catalog.Find(cmp.Or(name, catalog.Algorithms[0].Name)); spec != nil {
		return spec, nil
	}
	advice := cmp.Or(catalog.WhyNot(name), "use "+settings.OneOf(algorithmNames()))
	return nil, settings.Wrong("algo", fmt.Errorf("unknown algorithm %q: %s", name, advice))
}

// findAlgorithms is like findAlgorithm, but also takes "all".
func findAlgorithms(name string) ([]*kernels.Spec, error) {
	if strings.EqualFold(name, "all") {
		return catalog.Algorithms, nil
	}
	spec, err := findAlgorithm(name)
	return []*kernels.Spec{spec}, err
}
