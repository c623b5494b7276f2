package e2e

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/lodeminer/lode/internal/testenv/harness"
)

func TestATerminalGetsTablesInColourAndTheFileThePlainLog(t *testing.T) {
	tty, file := newTerminal(t), filepath.Join(t.TempDir(), "lode.log")
	shown := make(chan []byte, 1)
	go func() {
		text, _ := io.ReadAll(tty.master) // it ends with EIO
		shown <- text
	}()
	lode := harness.LodeWith(t, func(cmd *exec.Cmd) {
		cmd.Stdout, cmd.Env = tty.slave, append(cmd.Env, "TERM=xterm", "NO_COLOR=")
	}, slices.Concat([]string{"demo", "--listen", "0", "--difficulty", "1e-2", "--log-interval", "0.5", "--log-file", file}, oneThread)...)
	var logged []byte
	lode.Until("a share, and three rates after it", func() bool {
		logged, _ = os.ReadFile(file)
		return regexp.MustCompile(`(?s)info  share accepted +device=cpu(.*info  rate +device=cpu){3}`).Match(logged)
	})
	lode.Stop()
	tty.slave.Close()

	coloured := string(<-shown)
	text := regexp.MustCompile("\x1b\\[[0-9;]*m|\r").ReplaceAllString(coloured, "")
	if !strings.Contains(coloured, "\x1b[32mshare accepted") || regexp.MustCompile("\x1b|EARNING").Match(logged) {
		t.Errorf("the terminal has\n%q\nand the file\n%q", coloured, logged)
	}
	tooLong := func(line string) bool { return utf8.RuneCountInString(line) >= 80 }
	if !strings.Contains(text, "status   EARNING") || strings.Contains(text, " rate ") || slices.ContainsFunc(strings.Split(text, "\n"), tooLong) {
		t.Errorf("the terminal has\n%s", text)
	}
}
