package e2e

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/testenv/harness"
)

// awaitProblems waits until so many subjects have a problem.
func awaitProblems(m *harness.Miner, code status.Code, count float64) {
	m.Until("a change in "+string(code), func() bool { return m.Metrics().Sum("lode_problems", `code="`+string(code)+`"`) == count })
}

func awaitInFile(m *harness.Miner, path, text string) {
	m.Until(text+" in the log file", func() bool {
		content, _ := os.ReadFile(path)
		return strings.Contains(string(content), text)
	})
}

// fullPipe returns a pipe that takes no more until it is read.
func fullPipe(t *testing.T) (reader, writer *os.File) {
	t.Helper()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { reader.Close(); writer.Close() })
	size, err := unix.FcntlInt(writer.Fd(), unix.F_GETPIPE_SZ, 0)
	if err == nil {
		_, err = writer.Write(make([]byte, size))
	}
	if err != nil {
		t.Fatal(err)
	}
	return reader, writer
}

func writingTo(stdout *os.File) func(*exec.Cmd) {
	return func(cmd *exec.Cmd) { cmd.Stdout = stdout }
}

func TestStandardOutputFailsAlone(t *testing.T) {
	reader, closed := fullPipe(t)
	reader.Close()
	_, blocked := fullPipe(t)
	for cause, stdout := range map[string]*os.File{
		"broken pipe":   closed,
		"it is blocked": blocked,
		"no space left": openFile(t, "/dev/full", os.O_WRONLY),
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			log := filepath.Join(t.TempDir(), "log")
			m := harness.MineWith(t, writingTo(stdout), slices.Concat(demo, []string{"--log-file", log})...)
			awaitInFile(m, log, cause)
			awaitProblems(m, status.LogFailed, 1)
			wantMiningOn(m)
			m.Stop()
			awaitInFile(m, log, " summary ")
		})
	}
}

func TestBlockedOutputIsReportedOnStandardErrorAndRecovers(t *testing.T) {
	t.Parallel()
	reader, writer := fullPipe(t)
	m := harness.MineWith(t, writingTo(writer), demo...)
	m.Await(`cannot write the log.*standard output.*blocked`)
	awaitProblems(m, status.LogFailed, 1)
	go func() { _, _ = io.Copy(io.Discard, reader) }()
	awaitProblems(m, status.LogFailed, 0)
	m.Stop()
}

func TestTheLogFileFailsAloneAndRecovers(t *testing.T) {
	t.Parallel()
	log := filepath.Join(t.TempDir(), "log")
	if err := os.Symlink("/dev/full", log); err != nil {
		t.Fatal(err)
	}
	m := harness.Mine(t, slices.Concat(demo, []string{"--log-file", log})...)
	m.Await(`cannot write the log.*no space left`)
	awaitProblems(m, status.LogFailed, 1)
	m.AwaitAccepted(1)

	if err := os.Remove(log); err != nil {
		t.Fatal(err)
	}
	awaitProblems(m, status.LogFailed, 0)
	awaitInFile(m, log, "algorithm=keccak") // the first line was kept
	m.Stop()
}

func TestALogPipeWithNoReaderHoldsUpNothing(t *testing.T) {
	t.Parallel()
	log := filepath.Join(t.TempDir(), "log")
	if err := syscall.Mkfifo(log, 0o600); err != nil {
		t.Fatal(err)
	}
	m := harness.Mine(t, slices.Concat(demo, []string{"--log-file", log})...)
	m.AwaitAccepted(1)
	m.Stop()
}
