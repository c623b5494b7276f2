//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/lodeminer/lode/internal/testenv/harness"
	"github.com/lodeminer/lode/kernels/ethash"
	"github.com/lodeminer/lode/kernels/keccak"
	"github.com/lodeminer/lode/kernels/sha256d"
)

// A reloadable is a miner that has all its settings from a file.
type reloadable struct {
	*harness.Miner
	t    *testing.T
	file string
}

func mineFromFile(t *testing.T, settings string, args ...string) reloadable {
	t.Helper()
	r := reloadable{t: t, file: filepath.Join(t.TempDir(), "lode.json")}
	r.write(settings)
	r.Miner = harness.Mine(t, append([]string{"-c", r.file}, args...)...)
	return r
}

// write puts the settings on the file's second line.
func (r reloadable) write(settings string) {
	r.t.Helper()
	text := fmt.Sprintf(`{"backend": "cpu", "cpu-dataset": "light", "api-token": %q,`+"\n%s}", token, settings)
	if err := os.WriteFile(r.file, []byte(text), 0o600); err != nil {
		r.t.Fatal(err)
	}
}

// ask runs a command that talks to the miner, and checks its code and its output.
func (r reloadable) ask(command string, code int, pattern string) string {
	r.t.Helper()
	p := harness.Lode(r.t, append(strings.Fields(command), "--listen", r.Addr, "--api-token", token)...)
	if got := p.Wait(); got != code || !regexp.MustCompile(pattern).MatchString(p.Output()) {
		r.t.Fatalf("lode %s exits with %d, want %d and %q:\n%s", command, got, code, pattern, p.Output())
	}
	return p.Output()
}

func (r reloadable) reload(settings, want string) {
	r.t.Helper()
	r.write(settings)
	r.ask("reload", 0, "^"+want+"\n$")
}

func at(algorithm, user string, urls ...string) string {
	list, _ := json.Marshal(urls)
	return fmt.Sprintf(`"algo": %q, "user": %q, "url": %s, "threads": 1,`, algorithm, user, list)
}

// counters checks that none runs backwards from one scrape to the next.
type counters map[string]float64

func (c counters) check(t *testing.T, metrics harness.Metrics) {
	t.Helper()
	for _, match := range regexp.MustCompile(`(?m)^(lode_\w+_(?:total|count|bucket)\{.*\}) (\S+)$`).FindAllStringSubmatch(string(metrics), -1) {
		var value float64
		if _, err := fmt.Sscan(match[2], &value); err != nil || value < c[match[1]] {
			t.Errorf("%s went from %v to %s", match[1], c[match[1]], match[2])
		}
		c[match[1]] = value
	}
}

func TestReloadChangesPoolWalletAndAlgorithm(t *testing.T) {
	t.Parallel()
	first, second, other := quickPool(t, keccak.Keccak), quickPool(t, keccak.Keccak), quickPool(t, sha256d.SHA256d)
	r, seen := mineFromFile(t, at("keccak", "alice", first.Addr()), harness.JSONLog), counters{}
	earns := func(algorithm string) {
		t.Helper()
		accepted := func() float64 {
			return r.Metrics().Sum("lode_shares_total", `result="accepted"`, `algorithm="`+algorithm+`"`)
		}
		seen.check(t, r.Metrics())
		before := accepted()
		r.Until("shares of "+algorithm, func() bool { return accepted() >= before+5 })
		seen.check(t, r.Metrics())
	}
	earns("keccak")

	for range 5 {
		r.reload(at("KECCAK", "alice", first.Addr()), "changed: nothing")
	}
	if last := r.AwaitRecord("reloaded", 5); last["changed"] != "nothing" { // none is folded as a repeat
		t.Errorf("the fifth reload is logged as %v", last)
	}
	r.reload(at("keccak", "alice", first.Addr(), second.Addr())+`"tstop": 80, "time-limit": 1`, "changed: pools, tstop\nneeds a restart: time-limit")
	earns("keccak")
	if connections := len(r.Records("connecting")); connections != 1 {
		t.Errorf("a change of backups led to %d connections:\n%s", connections, r.Output())
	}

	r.reload(at("keccak", "bob", first.Addr()), "changed: pools, tstop")
	r.AwaitPool(first.Addr(), "bob")
	earns("keccak")
	r.reload(at("keccak", "bob", second.Addr()), "changed: pools")
	r.AwaitPool(second.Addr(), "bob")
	earns("keccak")
	if opened := len(r.Records("device ready")); opened != 1 {
		t.Errorf("changes of pool opened the device %d times", opened)
	}

	r.write(at("sha256d", "bob", other.Addr()))
	r.Signal(syscall.SIGHUP)
	if hangup := r.AwaitRecord("reloaded", 9); hangup["changed"] != "algo,pools" {
		t.Errorf("the ninth reload is logged as %v", hangup)
	}
	earns("sha256d")
	r.reload(at("keccak", "alice", first.Addr()), "changed: algo, pools")
	earns("keccak")

	r.ask("status", 0, `^earning: keccak at stratum\+tcp://`+first.Addr()+`(?s).*\ncpu +mining`)
	r.Stop()
	paid := first.Stats().Total.Accepted + second.Stats().Total.Accepted + other.Stats().Total.Accepted
	if s := r.AwaitRecord("summary", 1); s["accepted"] != float64(paid) || s["rejected"] != 0.0 || s["invalid"] != 0.0 || s["lost"] != 0.0 || s["algorithm"] != "keccak" {
		t.Errorf("the pools accepted %d shares, and the summary is %v", paid, s)
	}
}

func TestWrongFileChangesNothing(t *testing.T) {
	t.Parallel()
	good := at("keccak", "alice", quickPool(t, keccak.Keccak).Addr())
	r := mineFromFile(t, good, harness.JSONLog)
	r.AwaitAccepted(1)
	for wrong, says := range map[string]string{
		good + `"quiet" true`:                      "",
		good + `"tstpo": 80`:                       "tstop",
		good + `"tstart": 80`:                      "--tstop above",
		good + `"devices": [7]`:                    "no device",
		good + `"kernel": "fastest"`:               "no kernel",
		good + `"pass-file": "/no/such"`:           "no such file",
		good + `"hook": "/no/such"`:                "no such file",
		at("kecak", "alice", "127.0.0.1:1"):        "unknown algorithm",
		at("keccak", "alice", "ftp://127.0.0.1:1"): "ftp",
	} {
		r.write(wrong)
		r.ask("reload", 1, `lode\.json:2:\d+: .*`+says)
		r.ask("status", 0, `^earning: keccak(?s).*reload_failed.*lode\.json:2:.*`+says)
	}
	if failure := r.AwaitRecord("reload failed", 1); !strings.Contains(fmt.Sprint(failure["error"]), "lode.json:2:") {
		t.Errorf("the failure is logged as %v", failure)
	}
	r.reload(good, "changed: nothing")
	if status := r.ask("status --json", 0, `"state":"earning"`); !strings.Contains(status, `"problems":[]`) || len(r.Records("connecting")) != 1 {
		t.Errorf("after the file was mended:\n%s\n%s", status, r.Output())
	}
}

func TestReloadToAPoolThatIsDownMustBeForced(t *testing.T) {
	t.Parallel()
	r, wrong := mineFromFile(t, at("keccak", "alice", quickPool(t, keccak.Keccak).Addr())), harness.FreeAddr(t)
	r.AwaitAccepted(1)
	r.write(at("keccak", "alice", wrong))
	r.ask("reload", 1, "give no job.*"+wrong+".*--force")
	r.AwaitAccepted(r.Metrics().Shares("accepted") + 5)
	r.ask("reload --force", 0, "changed: pools")
}

func TestReloadAppliesLoggingAndTheToken(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "lode.log")
	settings := at("keccak", "alice", quickPool(t, keccak.Keccak).Addr()) + fmt.Sprintf(`"log-file": %q,`, path)
	r := mineFromFile(t, settings)
	logged := func(text string) {
		t.Helper()
		r.Until(text+" in the log file", func() bool {
			log, _ := os.ReadFile(path)
			return strings.Contains(string(log), text)
		})
	}
	logged("mining")
	if err := os.Rename(path, path+".1"); err != nil {
		t.Fatal(err)
	}
	r.reload(settings+`"log-format": "json", "protocol-dump": true`, "changed: log-format, protocol-dump")
	logged(`"msg":">>"`)

	r.ask("pause", 0, "paused every device")
	r.reload(strings.Replace(settings, `"threads": 1`, `"threads": 2`, 1), "changed: log-format, protocol-dump, threads")
	r.ask("status", 1, "^paused")
	r.ask("resume gpu9", 1, "the devices are cpu")
	r.ask("resume CPU", 0, "resumed")

	if err := os.WriteFile(r.file, []byte(`{"backend": "cpu", `+settings+"}"), 0o600); err != nil {
		t.Fatal(err)
	}
	r.ask("reload", 0, "api-token")
	r.ask("pause", 1, `control is off: put "api-token"`)
	r.Stop()
	r.ask("status", 1, "no lode answers at "+r.Addr)
}

func TestHookHearsOfEachEventAndNoPassword(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	program, heard := filepath.Join(dir, "hook"), filepath.Join(dir, "heard")
	script := "#!/bin/sh\necho $HOOK_EVENT $HOOK_ALGORITHM $HOOK_DEVICES $HOOK_EPOCH $HOOK_RESULT $HOOK_CODE $LODE_PASS >>" + heard + "\n" +
		"sh -c 'kill -PIPE $$; echo SIGPIPE is ignored' >>" + heard + " || true\n"
	if err := os.WriteFile(program, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	r := reloadable{t: t, file: filepath.Join(dir, "lode.json")}
	r.write(at("keccak", "alice", harness.FreeAddr(t)))
	r.Miner = harness.MineWith(t, func(cmd *exec.Cmd) { cmd.Env = append(cmd.Environ(), "LODE_PASS=secret") }, "-c", r.file, "--hook", program)
	hears := func(pattern string) {
		t.Helper()
		r.Until("the hook to hear "+pattern, func() bool {
			text, _ := os.ReadFile(heard)
			return regexp.MustCompile(pattern).Match(text)
		})
	}
	hears("^algorithm_start keccak cpu\nproblem_begin keccak pool_down\n$")
	light := at("ethash", "alice", quickPool(t, ethash.Ethash).Addr())
	r.reload(light, "changed: algo, pools")
	hears("algorithm_start ethash cpu\n")

	// Mining from the cache builds nothing, so the only build is the one that is asked for next.
	if err := os.WriteFile(r.file, fmt.Appendf(nil, `{"backend": "cpu", "api-token": %q, %s}`, token, light), 0o600); err != nil {
		t.Fatal(err)
	}
	r.ask("reload", 0, "changed: cpu-dataset")
	hears("dag_begin ethash cpu 0\n")
	r.reload(light, "changed: cpu-dataset")
	hears("dag_end ethash cpu 0 (cancelled|done)\n")
	if text, _ := os.ReadFile(heard); strings.Count(string(text), "dag_begin") != 1 {
		t.Errorf("the hook heard:\n%s", text)
	}
	hears("problem_end ethash pool_down\n")
}
