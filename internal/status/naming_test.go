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
	for family, want := range map[work.Family]float64{work.Blocks: 0, work.Coins: 0, work.Headers: 4295032833} {
		if got := DifficultyHashes(work.Rules{Family: family, Factor: 1}); math.Round(got) != want {
			t.Errorf("family %d: got %v, want %v", family, got, want)
		}
	}
}
