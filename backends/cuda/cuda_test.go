package cuda

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/lodeminer/lode/internal/app/catalog"
	"github.com/lodeminer/lode/internal/device/gpu"
	"github.com/lodeminer/lode/internal/device/gpu/gputest"
)

func TestCards(t *testing.T) {
	cards, err := Backend.Devices()
	if err != nil {
		if !strings.Contains(err.Error(), "install NVIDIA's driver") {
			t.Errorf("the error names no cure: %v", err)
		}
		t.Skip(err)
	}
	for _, card := range cards {
		t.Run(card.Info().ID, func(t *testing.T) { gputest.Run(t, card) })
	}
}

func TestEveryAlgorithmRunsOnPascal(t *testing.T) {
	pascal := gpu.Card{Traits: gpu.Traits{MaxThreads: 1024, SharedBytes: 48 << 10, Capability: 61}}
	for _, spec := range catalog.Algorithms {
		names := pascal.Kernels(spec)
		if len(names) == 0 {
			t.Errorf("%s has no kernel", spec.Name)
		}
		for _, kernel := range spec.GPU {
			ptx, err := fs.ReadFile(kernel.Files, gpu.PTXPath(kernel))
			if err != nil {
				t.Fatal(err)
			}
			if slices.Contains(names, kernel.Name) && !strings.Contains(string(ptx), ".target sm_61\n") {
				t.Errorf("%s's kernel %s is compiled for a later card", spec.Name, kernel.Name)
			}
		}
	}
}
