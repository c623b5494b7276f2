package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/lodeminer/lode/internal/testenv/harness"
	"github.com/lodeminer/lode/kernels/keccak"
)

func TestOtherUsersSeeNoSecretInTheCommandLine(t *testing.T) {
	for name, c := range map[string]struct {
		place     func(testing.TB) func(*exec.Cmd)
		processes int
	}{"on a host": {onAHost, 1}, "in a container": {harness.AsFirstProcess, 2}} {
		t.Run(name, func(t *testing.T) {
			pool := quickPool(t, keccak.Keccak).Addr()
			m := harness.MineWith(t, c.place(t), slices.Concat(oneThread, []string{
				"-a", "keccak", "-o", pool, "-u", "me", "-p", "hunter2", "-o", "me:hunter2@" + harness.FreeAddr(t), "--api-token=hunter2", harness.JSONLog,
			})...)
			m.AwaitAccepted(1)
			files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
			var seen []string
			for _, file := range files {
				if line, _ := os.ReadFile(file); strings.Contains(string(line), "\x00"+pool+"\x00") {
					seen = append(seen, string(line))
				}
			}
			if len(seen) != c.processes || strings.Contains(strings.Join(seen, ""), "hunter2") {
				t.Errorf("/proc shows %q", seen)
			}

			m.Signal(syscall.SIGHUP)
			if reload := m.AwaitRecord("reloaded", 1); reload["changed"] != "nothing" {
				t.Errorf("the reload is logged as %v", reload)
			}
			if p := harness.Lode(t, "pause", "--listen", m.Addr, "--api-token", "hunter2"); p.Wait() != 0 {
				t.Errorf("the miner has lost its token: %s", p.Output())
			}
		})
	}
}
