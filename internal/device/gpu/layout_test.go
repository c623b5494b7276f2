package gpu

import (
	"fmt"
	"slices"
	"testing"

	"github.com/lodeminer/lode/internal/device/gpu/clangtest"
	"github.com/lodeminer/lode/kernels"
)

func TestLaunchAndResultsAreLaidOutAsInC(t *testing.T) {
	words := header{base: 2<<32 | 1, lead: 3, count: 4, chunks: 5, limit: 6, partItems: 7, heldItems: 8}.appendTo(nil)
	conditions := []string{
		fmt.Sprint("sizeof(Launch) == ", 4*len(words)),
		fmt.Sprint("sizeof(Results) == ", 4*resultWords),
		fmt.Sprint("SLOTS == ", slots),
	}
	for i, field := range []string{"base_low", "base_high", "lead", "count", "chunks", "limit", "part_items", "held_items"} {
		conditions = append(conditions, fmt.Sprintf("offsetof(Launch, %s) == %d", field, 4*slices.Index(words, uint32(i+1))))
	}
	for field, word := range map[string]int{"enough": enoughWord, "claimed": claimedWord, "found": foundWord, "offsets": firstSlot} {
		conditions = append(conditions, fmt.Sprintf("offsetof(Results, %s) == %d", field, 4*word))
	}
	source, err := Source(kernels.GPUKernel{Files: headers, Source: "include/device.h", Threads: 32})
	if err != nil {
		t.Fatal(err)
	}
	if err := clangtest.Assert(t, source, conditions...); err != nil {
		t.Error(err)
	}
}
