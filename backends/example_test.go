package backends_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/backends/cpu"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/sha256d"
	"github.com/lodeminer/lode/work"
)

// This finds a real block's nonce again, on the processor. A card is used in the
// same way, through cuda.Backend or opencl.Backend.
func Example() {
	devices, err := cpu.Backend.Devices()
	if err != nil {
		log.Fatal(err)
	}
	spec := sha256d.SHA256d
	engine, err := devices[0].Open(spec, backends.Options{Threads: 1})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()

	block := spec.Known()
	puzzle := kernels.Puzzle{Message: block.Message, Limit: block.Hash.Top()}
	lane, rest := engine.Lanes()[0], work.Range{Start: block.Nonce - 5000, Count: 10_000}
	for rest.Count > 0 {
		batch, _ := rest.Cut(lane.Appetite())
		found, searched, err := lane.Search(context.Background(), puzzle, batch, nil)
		if err != nil {
			fmt.Println(err)
			return
		}
		// A device compares only the top 32 bits, so the host checks each find.
		for _, nonce := range found {
			hash, _ := spec.Define(puzzle.Message, nil, nonce)
			fmt.Println(nonce, hash)
		}
		// A search may stop early, at a find.
		_, rest = rest.Cut(searched)
	}
	// Output:
	// 2083236893 000000000019d6689c085ae165831e934ff763ae46a2a6c172b3f1b60a8ce26f
}
