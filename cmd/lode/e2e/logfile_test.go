//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lodeminer/lode/kernels/keccak"
)

func TestALogThatCannotBeOpenedStopsNoReload(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	settings := at("keccak", "alice", quickPool(t, keccak.Keccak).Addr())
	r := mineFromFile(t, settings)
	r.reload(settings+fmt.Sprintf(`"log-file": %q`, folder), "changed: log-file")
	r.Until("log_failed", func() bool { return r.Metrics().Sum("lode_problems", `code="log_failed"`) == 1 })

	path := filepath.Join(folder, "logs", "miner.log")
	r.reload(settings+fmt.Sprintf(`"log-file": %q`, path), "changed: log-file")
	r.Until("the new log", func() bool {
		text, _ := os.ReadFile(path)
		return strings.Contains(string(text), "reloaded") && r.Metrics().Sum("lode_problems", `code="log_failed"`) == 0
	})
}
