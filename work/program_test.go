package work

import (
	"math"
	"math/big"
	"strings"
	"testing"
)

func TestSeedAt(t *testing.T) {
	plain := rulesOf(ProgramSeals)
	pinned := plain
	pinned.PinnedFrom, pinned.PinnedEpoch = 850, 3
	for _, c := range []struct {
		rules  Rules
		height uint64
		seed   Seed
		says   string
	}{
		{plain, 99, Seed{0}, ""},
		{plain, 100, Seed{1}, ""},
		{plain, 1000, Seed{}, "height 1000 is too great: no such epoch"},
		{pinned, 849, Seed{8}, ""},
		{pinned, 850, Seed{3}, ""},
		{pinned, math.MaxUint32, Seed{3}, ""},
		{pinned, math.MaxUint32 + 1, Seed{}, "over 4294967295, the largest"},
	} {
		seed, err := c.rules.SeedAt(c.height)
		if seed != c.seed || (err == nil) != (c.says == "") || err != nil && !strings.Contains(err.Error(), c.says) {
			t.Errorf("height %d: got %x, %v", c.height, seed[0], err)
		}
	}
}

func TestHeightSetsAProgramSealApart(t *testing.T) {
	low, high := &ProgramSeal{Height: 1}, &ProgramSeal{Height: 0x0102}
	if low.Key() == high.Key() {
		t.Error("two heights have one key")
	}
	if message, _ := high.Template(0); string(message[32:]) != "\x02\x01\x00\x00\x00\x00\x00\x00" {
		t.Errorf("the message is %x", message)
	}
}

func TestUnitReplacesBitcoins(t *testing.T) {
	rules := Rules{Family: ProgramSeals, Factor: 4, Unit: Target{4: 0xff}}
	if got := rules.Target(big.NewRat(4, 1)); got != rules.Unit {
		t.Errorf("got %v", got)
	}
}
