package kernels_test

import (
	"fmt"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/sha256d"
)

// This runs a CPU kernel by itself, with no backend, over the nonces around that
// of Bitcoin's first block.
func Example() {
	spec := sha256d.SHA256d
	block := spec.Known()

	kernel := spec.CPU[len(spec.CPU)-1] // the one that runs anywhere
	scanner := kernel.New()
	scanner.Load(kernels.Puzzle{Message: block.Message, Limit: block.Hash.Top()}, nil)

	count := 1024 * kernel.Group
	for _, nonce := range scanner.Scan(block.Nonce-block.Nonce%count, count, nil) {
		hash, _ := spec.Define(block.Message, nil, nonce)
		fmt.Println(nonce, hash)
	}
	// Output:
	// 2083236893 000000000019d6689c085ae165831e934ff763ae46a2a6c172b3f1b60a8ce26f
}
