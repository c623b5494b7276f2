package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/lodeminer/lode/internal/testenv/harness"
)

// demo is a run that has many shares accepted each second.
var demo = slices.Concat([]string{"demo", "--difficulty", "1e-3"}, oneThread)

// wantMiningOn fails the test unless a miner still has shares accepted a second
// from now, which is longer than it takes to stop.
func wantMiningOn(m *harness.Miner) {
	time.Sleep(time.Second)
	m.AwaitAccepted(m.Metrics().Shares("accepted") + 1)
}

// Each of these gives a preparation for a place in which lode may run.
func onAHost(testing.TB) func(*exec.Cmd)       { return func(*exec.Cmd) {} }
func atATerminal(t testing.TB) func(*exec.Cmd) { return newTerminal(t).attach }

// Go orders the packages' inits by their imports, so a change to those could
// make the limit on malloc's arenas come too late.
func TestArenasAreLimitedBeforeTheFirstCollection(t *testing.T) {
	p := harness.LodeWith(t, func(cmd *exec.Cmd) { cmd.Env = append(cmd.Env, "GODEBUG=inittrace=1,gctrace=1") }, "version")
	p.Wait()
	if before, _, found := strings.Cut(p.Output(), "/internal/device/arenas @"); !found || strings.Contains(before, "gc 1 @") {
		t.Errorf("the trace is:\n%s", p.Output())
	}
}

// SIGABRT, which systemd's watchdog sends, takes the runtime's path for a crash.
func TestACrashDoesNotExitWith2(t *testing.T) {
	for name, tc := range map[string]struct {
		place func(testing.TB) func(*exec.Cmd)
		want  int
	}{
		"on a host":      {onAHost, -1}, // ended by a signal
		"in a container": {harness.AsFirstProcess, 3},
	} {
		t.Run(name, func(t *testing.T) {
			m := harness.MineWith(t, tc.place(t), demo...)
			m.Signal(syscall.SIGABRT)
			if code := m.Wait(); code != tc.want || !strings.Contains(m.Output(), "goroutine 1 ") {
				t.Errorf("exit code %d, want %d and the stacks", code, tc.want)
			}
		})
	}
}

func TestSIGHUPAloneStopsNothing(t *testing.T) {
	for name, place := range map[string]func(testing.TB) func(*exec.Cmd){
		"with no terminal": onAHost,
		"at a terminal":    atATerminal,
		"in a container":   harness.AsFirstProcess,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := harness.MineWith(t, place(t), append(slices.Clone(demo), harness.JSONLog)...)
			m.Signal(syscall.SIGHUP)
			wantMiningOn(m)
			m.Stop()
			m.AwaitRecord("summary", 1)
		})
	}
}

func TestLosingTheTerminalEndsARunWithASummary(t *testing.T) {
	t.Parallel()
	terminal := newTerminal(t)
	m := harness.MineWith(t, terminal.attach, append(slices.Clone(demo), harness.JSONLog)...)
	terminal.master.Close()
	if code := m.Wait(); code != 0 {
		t.Errorf("exit code %d", code)
	}
	m.AwaitRecord("summary", 1)
}

func TestUnderNohupTheTerminalMayGo(t *testing.T) {
	t.Parallel()
	terminal := newTerminal(t)
	m := harness.MineWith(t, func(cmd *exec.Cmd) {
		harness.InShell(`exec nohup "$@"`)(cmd)
		terminal.attach(cmd)
	}, demo...)
	terminal.master.Close()
	wantMiningOn(m)
	m.Stop()
}

// A terminal is a pseudo-terminal. Closing its master hangs it up.
type terminal struct{ master, slave *os.File }

func newTerminal(t testing.TB) terminal {
	t.Helper()
	master := openFile(t, "/dev/ptmx", os.O_RDWR|unix.O_NOCTTY)
	number, err := unix.IoctlGetInt(int(master.Fd()), unix.TIOCGPTN)
	if err != nil || unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0) != nil {
		t.Fatal("cannot set up a pseudo-terminal: ", err)
	}
	return terminal{master, openFile(t, fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY)}
}

// attach makes it a command's standard input and controlling terminal.
func (t terminal) attach(cmd *exec.Cmd) {
	cmd.Stdin, cmd.SysProcAttr = t.slave, &syscall.SysProcAttr{Setsid: true, Setctty: true}
}

func openFile(t testing.TB, path string, flags int) *os.File {
	t.Helper()
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { file.Close() })
	return file
}
