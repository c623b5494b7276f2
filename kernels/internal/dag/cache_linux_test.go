package dag

import (
	"math"
	"strings"
	"testing"

	"github.com/lodeminer/lode/internal/host/memory"
	"github.com/lodeminer/lode/work"
)

func TestCacheTooLargeForTheHostIsRefused(t *testing.T) {
	const rows = math.MaxUint32 // 256 GiB
	if available, _ := memory.Available(); available >= rows*4*itemWords {
		t.Skip("this host has the memory")
	}
	if _, err := newCache(t.Context(), work.Seed{}, rows); err == nil || !strings.Contains(err.Error(), "262143 MiB of memory is needed") {
		t.Errorf("got %v", err)
	}
}
