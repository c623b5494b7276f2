package vault

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/statustest"
)

var discard = slog.New(slog.DiscardHandler)

// fileWith returns the path of a new file.
func fileWith(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "vault.txt")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func open(t testing.TB, path string) *Vault {
	t.Helper()
	v, err := Open(path, discard)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func add(t *testing.T, v *Vault, want int, records ...string) {
	t.Helper()
	var coins []Coin
	for _, record := range records {
		coins = append(coins, coinOf(record))
	}
	if added, err := v.Add(coins...); added != want || err != nil {
		t.Fatalf("added %d coins, want %d; error %v", added, want, err)
	}
}

func wantFile(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want || err != nil {
		t.Errorf("the file holds\n%q, want\n%q; error %v", got, want, err)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func TestAddsEachCoinOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), DefaultPath)
	first, second := open(t, path), open(t, path)
	add(t, first, 1, recordA, recordA)
	add(t, second, 1, recordA, recordC)
	add(t, first, 0, recordC)
	add(t, open(t, path), 1, recordA, recordB, recordC)
	wantFile(t, path, recordA+recordC+recordB)
}

func TestTornRecordIsKeptAndClosed(t *testing.T) {
	for size := 1; size < recordSize-1; size++ {
		torn := recordA + recordB[:size]
		path := fileWith(t, torn)
		v := open(t, path)
		wantFile(t, path, torn)
		add(t, v, 1, recordB)
		add(t, v, 1, recordC)
		wantFile(t, path, torn+"\n"+recordB+recordC)
	}
}

func TestRecordThatLacksOnlyItsNewlineIsMended(t *testing.T) {
	path := fileWith(t, recordA[:recordSize-1])
	add(t, open(t, path), 1, recordA, recordB)
	wantFile(t, path, recordA+recordB)
}

func TestEditedVaultIsKeptAndItsCoinsAreKnown(t *testing.T) {
	edited := "\ufeff" + strings.ReplaceAll(recordA+recordC, "\n", "\r\n")
	path := fileWith(t, edited)
	var log statustest.Recorder
	v, err := Open(path, log.Logger())
	if err != nil {
		t.Fatal(err)
	}
	add(t, v, 1, recordA, recordB, recordC)
	wantFile(t, path, edited+recordB)
	statustest.Want(t, &log, func(e event.VaultDamaged) bool { return e.Records == 2 })
}

func TestVaultThatIsTakenAwayIsBegunAgain(t *testing.T) {
	for name, takeAway := range map[string]func(string) error{
		"moved":   func(path string) error { return os.Rename(path, path+".old") },
		"deleted": os.Remove,
		"emptied": func(path string) error { return os.Truncate(path, 0) },
	} {
		t.Run(name, func(t *testing.T) {
			path := fileWith(t, recordA)
			v := open(t, path)
			if err := takeAway(path); err != nil {
				t.Fatal(err)
			}
			add(t, v, 2, recordB, recordA)
			wantFile(t, path, recordB+recordA)
		})
	}
}

func TestUnusableVaultFailsAtOpen(t *testing.T) {
	for _, path := range []string{
		t.TempDir(),
		filepath.Join(t.TempDir(), "no", "folder"),
		filepath.Join(fileWith(t, ""), "under a file"),
		fileWith(t, "\xff\xfeV\x000\x00"),
	} {
		if _, err := Open(path, discard); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestCountsTheCoinsOfEarlierRuns(t *testing.T) {
	v := open(t, fileWith(t, recordA+recordA))
	for i, want := range []uint64{1, 2, 2} {
		var snapshot status.Snapshot
		if v.describe(&snapshot, status.Reduces); *snapshot.Coins.InVault != want {
			t.Errorf("step %d: %d coins in the vault, want %d", i, *snapshot.Coins.InVault, want)
		}
		if err := v.Keep(coinOf(recordB)); err != nil {
			t.Fatal(err)
		}
	}
}
