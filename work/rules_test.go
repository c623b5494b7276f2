package work

import (
	"encoding/binary"
	"math"
	"math/big"
	"strings"
	"testing"
)

func TestTargetsAreExact(t *testing.T) {
	bitcoin, coins := Rules{Factor: 1}, Rules{Family: Coins}
	zeros := func(digits string) string { return digits + strings.Repeat("0", 64-len(digits)) }
	ones := func(digits string) string { return digits + strings.Repeat("f", 64-len(digits)) }
	for _, c := range []struct {
		rules            Rules
		difficulty, want string
	}{
		{bitcoin, "1", zeros("00000000ffff")},
		{bitcoin, "1.5", zeros("00000000aaaa")},
		{bitcoin, "0.01", zeros("00000063ff9c")},
		{bitcoin, "7", "000000002492" + strings.Repeat("249", 17) + "2"},
		{bitcoin, "1e-30", ones("")},
		{bitcoin, "1e100", zeros("")},
		{Rules{Factor: 128}, "0.25", zeros("000001fffe")},
		{Rules{Factor: 0xff00 / float64(0xffff)}, "1", zeros("00000000ff")},
		{Rules{Factor: 4 * 0xff00 / float64(0xffff)}, "4", zeros("00000000ff")},
		{coins, "1", ones("00000000")},
		{coins, "1/256", ones("000000")},
		{coins, "3/4", ones("00000001" + strings.Repeat("5", 31) + "4")},
		{coins, "1e-30", ones("")},
	} {
		difficulty, _ := new(big.Rat).SetString(c.difficulty)
		if got := c.rules.Target(difficulty).String(); got != c.want {
			t.Errorf("difficulty %s:\n got %s\nwant %s", c.difficulty, got, c.want)
		}
	}
}

func TestDifficultyUndoesTarget(t *testing.T) {
	for _, rules := range []Rules{{Factor: 1}, {Factor: 256}, {Family: Coins}} {
		for _, want := range []float64{0.001, 1, 12345.5} {
			got := rules.Difficulty(Hash(rules.Target(new(big.Rat).SetFloat64(want))))
			if math.Abs(got/want-1) > 1e-9 {
				t.Errorf("%+v: %v came back as %v", rules, want, got)
			}
		}
	}
}

func TestTargetComparesEveryBit(t *testing.T) {
	target := Target{3: 1, 31: 5}
	if !target.Accepts(Hash{3: 1, 31: 5}) || !target.Accepts(Hash{4: 0xff}) || target.Accepts(Hash{3: 1, 31: 6}) {
		t.Error("a hash at, under or just over the target is misjudged")
	}
	if got := (Target{3: 1}).Hashes(); got != 1<<32 {
		t.Errorf("a target of 2^224 takes %v hashes", got)
	}
}

func TestJoinedHeightSetsAHeaderApart(t *testing.T) {
	rules, header := Rules{JoinHeight: binary.LittleEndian.AppendUint64}, append(make([]byte, 0, 64), "head"...)
	low, high := &Header{Message: rules.Message(header, 1)}, &Header{Message: rules.Message(header, 0x0102)}
	if low.Key() == high.Key() {
		t.Error("two heights have one key")
	}
	if message, _ := high.Template(0); string(message) != "head\x02\x01\x00\x00\x00\x00\x00\x00" {
		t.Errorf("the message is %x", message)
	}
}
