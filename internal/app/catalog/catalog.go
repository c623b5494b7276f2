// Package catalog is the one list of algorithms. The command line, the PTX
// generator and every backend's tests read it.
package catalog

import (
	"slices"
	"strings"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/autolykos2"
	"github.com/lodeminer/lode/kernels/deti"
	"github.com/lodeminer/lode/kernels/ethash"
	"github.com/lodeminer/lode/kernels/keccak"
	"github.com/lodeminer/lode/kernels/octopus"
	"github.com/lodeminer/lode/kernels/progpow"
	"github.com/lodeminer/lode/kernels/quantus"
	"github.com/lodeminer/lode/kernels/sha256d"
	"github.com/lodeminer/lode/kernels/shavite"
)

// Algorithms are all that lode mines. The first is the one that demo shows.
var Algorithms = []*kernels.Spec{
	keccak.Keccak,
	keccak.KeccakC,
	shavite.SHAvite3,
	sha256d.SHA256d,
	deti.DETI,
	ethash.Ethash,
	ethash.Etchash,
	progpow.KawPow,
	progpow.FiroPoW,
	progpow.EvrProgPow,
	progpow.MeowPow,
	progpow.ProgPowZ,
	autolykos2.Autolykos2,
	octopus.Octopus,
	quantus.Quantus,
}

// Find takes a name or an alias, in any letter case. It returns nil for any other.
func Find(name string) *kernels.Spec {
	name = strings.ToLower(strings.TrimSpace(name))
	for _, spec := range Algorithms {
		if spec.Name == name || slices.Contains(spec.Aliases, name) {
			return spec
		}
	}
	return nil
}
