package main

import (
	"strings"
	"testing"

	"github.com/lodeminer/lode/internal/app/catalog"
	"github.com/lodeminer/lode/internal/rig/bench"
)

func TestWhereABenchmarkStarts(t *testing.T) {
	for _, c := range []struct {
		algorithm string
		command   benchCmd
		want      uint64
	}{
		{"ethash", benchCmd{}, 0},
		{"autolykos2", benchCmd{}, 1_950_000},
		{"autolykos2", benchCmd{Height: new(uint64(0))}, 0},
		{"octopus", benchCmd{}, 164_500_000},
		{"octopus", benchCmd{Epoch: new(0)}, 0},
		{"octopus", benchCmd{Epoch: new(2)}, 1 << 20},
		{"quantus", benchCmd{Epoch: new(2)}, 0},
	} {
		if got, err := c.command.height(catalog.Find(c.algorithm)); got != c.want || err != nil {
			t.Errorf("%s starts at %d with error %v, want %d", c.algorithm, got, err, c.want)
		}
	}
}

func TestABenchmarkPrintsTheLossAtANewBlock(t *testing.T) {
	result := bench.Result{Algorithm: "autolykos2", Device: "cuda0", BlockLoss: new(0.64), Coverage: 0.5}
	for asJSON, want := range map[bool]string{
		false: "0.64 s  of hashing lost at each new block",
		true:  `"table_coverage_ratio":0.5,"seconds_lost_per_block":0.64`,
	} {
		var out strings.Builder
		if err := (&benchCmd{JSON: asJSON}).print(&out, []bench.Result{result}); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("printed %q with error %v, want %q", out.String(), err, want)
		}
	}
}
