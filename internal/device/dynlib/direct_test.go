//go:build linux || windows

package dynlib

import "testing"

func TestADirectCallPassesEveryArgumentAndTheResult(t *testing.T) {
	library, err := Open("libc.so.6", "msvcrt.dll")
	if err != nil {
		t.Fatal(err)
	}
	// Eleven arguments are more than amd64 or arm64 passes in registers.
	var sprintf func(text, format *byte, _ int32, _ uint32, _ uint64, _ uintptr, _, _, _, _ int32, _ *byte) int32
	var atoi func(text *byte) int32
	if err := library.Bind(Symbols{"sprintf": Direct11(&sprintf), "atoi": Direct1(&atoi)}); err != nil {
		t.Fatal(err)
	}
	inC := func(text string) *byte { return &[]byte(text + "\x00")[0] }

	const want = "-1 4294967295 1099511627776 4 5 6 7 -8 nine"
	text := make([]byte, 100)
	length := sprintf(&text[0], inC("%d %u %llu %llu %d %d %d %d %s"), -1, 1<<32-1, 1<<40, 4, 5, 6, 7, -8, inC("nine"))
	if got := String(&text[0]); got != want || int(length) != len(want) {
		t.Errorf("got %q, of length %d", got, length)
	}
	if got := atoi(inC("-9999")); got != -9999 {
		t.Errorf("got %d, want -9999", got)
	}
}
