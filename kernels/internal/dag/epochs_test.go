package dag

import (
	"math"
	"strings"
	"testing"

	"github.com/lodeminer/lode/work"
)

var (
	plain  = Epochs{Length: 100, Last: 9, SeedStep: 1}
	pinned = Epochs{Length: 100, Last: 9, SeedStep: 1, PinnedFrom: 800, PinnedTo: 3}
)

func numbered(n int) work.Epoch { return work.Epoch{Number: n, Seed: Seeds()[n]} }

func TestEpochAt(t *testing.T) {
	for _, c := range []struct {
		epochs Epochs
		height uint64
		want   work.Epoch
		says   string
	}{
		{plain, 99, numbered(0), ""},
		{plain, 100, numbered(1), ""},
		{plain, 1000, work.Epoch{}, "height 1000 is too great: epoch 10 is not between 0 and 9"},
		{pinned, 799, numbered(7), ""},
		{pinned, 800, numbered(3), ""},
		{pinned, math.MaxUint32, numbered(3), ""},
		{pinned, math.MaxUint32 + 1, work.Epoch{}, "over 4294967295, the largest"},
	} {
		got, err := c.epochs.At(c.height)
		if got != c.want || (err == nil) != (c.says == "") || err != nil && !strings.Contains(err.Error(), c.says) {
			t.Errorf("height %d: got epoch %d, %v", c.height, got.Number, err)
		}
	}
}

func TestNextEpoch(t *testing.T) {
	const none = -1
	for _, c := range []struct {
		epochs     Epochs
		from, want int
	}{{plain, 3, 4}, {plain, 8, 9}, {plain, 9, none}, {pinned, 6, 7}, {pinned, 7, 3}, {pinned, 3, none}} {
		got, ok := c.epochs.Next(numbered(c.from))
		if ok != (c.want != none) || ok && got != numbered(c.want) {
			t.Errorf("after epoch %d of %+v: got %d, %t", c.from, c.epochs, got.Number, ok)
		}
	}
}
