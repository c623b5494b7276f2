package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/testenv/harness"
	"github.com/lodeminer/lode/kernels/keccak"
)

const waitingForTheLock = `waiting for the vault's lock.*vault\.txt`

// lockedVault returns a vault that is locked until it is closed.
func lockedVault(t *testing.T) *os.File {
	t.Helper()
	file := openFile(t, filepath.Join(t.TempDir(), "vault.txt"), os.O_RDWR|os.O_CREATE)
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestALockedVaultHoldsUpNoEnding(t *testing.T) {
	for _, command := range [][]string{
		slices.Concat([]string{"mine"}, oneThread),
		slices.Concat([]string{"demo"}, oneThread),
		{"pool"},
	} {
		t.Run(command[0], func(t *testing.T) {
			t.Parallel()
			args := slices.Concat(command, []string{"-a", "deti", "--listen", "127.0.0.1:0", "--vault", lockedVault(t).Name()})
			signalled, limited := harness.Lode(t, args...), harness.Lode(t, slices.Concat(args, []string{"--time-limit", "0.5"})...)
			signalled.Await(waitingForTheLock)
			signalled.Stop()
			if code := limited.Wait(); code != 0 {
				t.Errorf("exit code %d at the time limit", code)
			}
		})
	}
}

func TestALockedVaultIsAProblemUntilItIsFree(t *testing.T) {
	t.Parallel()
	vault := lockedVault(t)
	m := harness.Mine(t, slices.Concat([]string{"-a", "deti", "--vault", vault.Name()}, oneThread)...)
	awaitProblems(m, status.VaultLocked, 1)
	m.Until("hashes", func() bool { return m.Metrics().Sum("lode_hashes_total") > 0 })
	vault.Close()
	awaitProblems(m, status.VaultLocked, 0)
	m.Stop()
}

func TestMergeWaitsForALockedVault(t *testing.T) {
	t.Parallel()
	vault := lockedVault(t)
	merge := []string{"vault", "merge", os.DevNull, "-o", vault.Name()}
	interrupted, patient := harness.Lode(t, merge...), harness.Lode(t, merge...)
	interrupted.Await(waitingForTheLock)
	interrupted.Signal(syscall.SIGTERM)
	if interrupted.Wait() == 0 {
		t.Error("a merge that was cut short claims success")
	}
	patient.Await(waitingForTheLock)
	vault.Close()
	if code := patient.Wait(); code != 0 {
		t.Errorf("exit code %d once the vault is free", code)
	}
}

func TestAVaultIsStillRetriedAfterAReloadToAnotherAlgorithm(t *testing.T) {
	t.Parallel()
	vault := lockedVault(t)
	r := mineFromFile(t, `"algo": "deti", "threads": 1`, "--vault", vault.Name())
	awaitProblems(r.Miner, status.VaultLocked, 1)
	r.reload(at("keccak", "alice", quickPool(t, keccak.Keccak).Addr()), "changed: algo, pools")
	r.ask("status", 0, "keccak(?s).*vault_locked")
	vault.Close()
	awaitProblems(r.Miner, status.VaultLocked, 0)
}
