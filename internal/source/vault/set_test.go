package vault

import (
	"math/rand/v2"
	"testing"
)

func TestSetOfAMillionCoinsIsExactAndSmall(t *testing.T) {
	const coins = 1_000_000
	set := new(coinSet)
	for _, wantNew := range []bool{true, false} {
		digests := rand.NewChaCha8([32]byte{})
		var coin Coin
		for i := range coins {
			_, _ = digests.Read(coin.id[:])
			if set.add(coin) != wantNew {
				t.Fatalf("coin %d is new: %t", i, !wantNew)
			}
		}
	}
	bytes := 0
	for _, bucket := range set {
		bytes += 8 * cap(bucket)
	}
	if bytes > 10*coins {
		t.Errorf("the buckets take %d bytes", bytes)
	}
}
