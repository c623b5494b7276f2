package dag

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/lodeminer/lode/work"
)

func TestCacheStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	hashed := 0
	err := fillCache(ctx, make([]Item, 10*rowsPerCheck), work.Seed{}, func(_, _, _, _ *Item) {
		hashed++
		cancel()
	})
	if !errors.Is(err, context.Canceled) || hashed > rowsPerCheck {
		t.Errorf("hashed %d rows and returned %v", hashed, err)
	}
	if _, err := newCache(ctx, work.Seed{}, CacheRows(MaxEpoch)); !errors.Is(err, context.Canceled) {
		t.Errorf("newCache returned %v", err)
	}
}

func TestFastCacheIsThePlainOne(t *testing.T) {
	for _, rows := range []uint32{1, 2, 16, 251} {
		plain := make([]Item, rows)
		if err := fillCache(t.Context(), plain, Seeds()[1], plainNextRow); err != nil {
			t.Fatal(err)
		}
		if fast, _ := newCache(t.Context(), Seeds()[1], rows); !slices.Equal(ItemsOf(fast), plain) {
			t.Errorf("the caches of %d rows differ", rows)
		}
	}
}
