package status

import (
	"math"
	"os"
	"testing"

	"github.com/lodeminer/lode/work"
)

func TestName(t *testing.T) {
	host, _ := os.Hostname()
	for login, want := range map[string]string{
		"WALLET.rig1": "rig1", "acct.246891.rig1": "rig1", "WALLET.rig1/me@mail.example": "rig1",
		"WALLET": host, "WALLET.": host, "me@mail.example": host, "": host,
	} {
		if got := (Snapshot{Pools: []Pool{{User: login}}}).Name(); got != want {
			t.Errorf("%q names the rig %q, want %q", login, got, want)
		}
	}
}

func TestDifficultyHashes(t *testing.T) {
	for inHashes, want := range map[bool]float64{false: 0, true: 4295032833} {
		if got := DifficultyHashes(work.Rules{DifficultyInHashes: inHashes, Factor: 1}); math.Round(got) != want {
			t.Errorf("in hashes %t: got %v, want %v", inHashes, got, want)
		}
	}
}
