//go:build interop && unix

package e2e

import (
	"fmt"
	"math"
	"path/filepath"
	"testing"
	"time"

	"github.com/lodeminer/lode/kernels/keccak"
	"github.com/lodeminer/lode/kernels/sha256d"
)

func TestSoakOfReloads(t *testing.T) {
	if *soakLength == 0 {
		t.Skip("this runs with the soak")
	}
	first, second, other := quickPool(t, keccak.Keccak).Addr(), quickPool(t, keccak.Keccak).Addr(), quickPool(t, sha256d.SHA256d).Addr()
	vaultPath := filepath.Join(t.TempDir(), "vault.txt")
	logFile := fmt.Sprintf(`"log-file": %q,`, filepath.Join(t.TempDir(), "lode.log"))
	r, seen := mineFromFile(t, at("keccak", "wallet", first), "--quiet", "--hook", "true", "--vault", vaultPath), counters{}
	reloads := func(count int) {
		for i := range count {
			r.write([]string{
				at("keccak", "wallet", first, second),
				at("keccak", fmt.Sprint("wallet", i), second) + logFile,
				at("keccak", "wallet", second) + `"kernel": "go", "timeout": 100`,
				at("sha256d", "wallet", other) + logFile,
				at("deti", "") + fmt.Sprintf(`"tag": "%d"`, i),
			}[i%5])
			control(t, r.Miner, "reload")
			seen.check(t, r.Metrics())
		}
		r.write(at("keccak", "wallet", first))
		control(t, r.Miner, "reload")
	}
	// Each figure is its least over some time, since old connections linger.
	least := func() map[string]float64 {
		figures := map[string]float64{"go_goroutines": math.Inf(1), "process_open_fds": math.Inf(1), "go_memstats_next_gc_bytes": math.Inf(1)}
		for range 30 {
			time.Sleep(100 * time.Millisecond)
			metrics := r.Metrics()
			for name, value := range figures {
				figures[name] = min(value, metrics.Sum(name))
			}
		}
		return figures
	}

	reloads(50)
	before := least()
	reloads(1000)
	after := least()
	t.Logf("before 1,000 reloads %v, and after them %v", before, after)
	for name, slack := range map[string]float64{"go_goroutines": 2, "process_open_fds": 2, "go_memstats_next_gc_bytes": 2 << 20} {
		if before[name] == 0 || after[name] > before[name]+slack {
			t.Errorf("%s went from %v to %v", name, before[name], after[name])
		}
	}
	r.AwaitAccepted(r.Metrics().Shares("accepted") + 5)
	r.Stop()
}
