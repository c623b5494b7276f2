package logs

import (
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"
)

func newRecord(level slog.Level, message string, attrs ...slog.Attr) entry {
	record := slog.NewRecord(time.Date(2026, 1, 2, 15, 4, 5, 0, time.UTC), level, message, 0)
	record.AddAttrs(appendSafe(nil, "", maxText, attrs...)...)
	return entry{Record: record}
}

func TestShortLines(t *testing.T) {
	const node = "http://b.example:8332"
	ethash := slog.Any("difficulty", Difficulty{Value: 1.16e-7, Hashes: 1 << 32})
	pool, digest := slog.String("pool", "stratum+tcp://a.example:3333"), strings.Repeat("0f", 32)
	problem := newRecord(slog.LevelWarn, "problem: There is no work from this pool: cannot connect: connection refused.",
		pool, slog.String("cure", "Check the URL."))
	problem.look.Color = Yellow
	for want, record := range map[string]entry{
		"15:04:05 cuda0    share accepted  diff 498 H  #241  21.3ms\n": newRecord(LevelRoutine, "share accepted",
			slog.String("device", "cuda0"), ethash, slog.Int("total", 241), slog.Duration("latency", 21345*time.Microsecond)),

		"15:04:05 pool     new difficulty  a.example:3333  diff 65.5k\n": newRecord(LevelRoutine, "new difficulty",
			pool, slog.Any("difficulty", Difficulty{Value: 65536})),

		"15:04:05 node     connecting  b.example:8332\n": newRecord(slog.LevelInfo, "connecting", slog.Any("pool", NodeURL(node))),

		"15:04:05 lode     error: failed  (a\\x1b[2J)  exit code 3\n": newRecord(slog.LevelError, "failed",
			slog.Any("error", errors.New("a\x1b[2J")), slog.Int("exit_code", 3)),

		"15:04:05 pool     problem: There is no work from this pool: cannot connect:\n" +
			"                  connection refused.  a.example:3333\n" +
			"                  Check the URL.\n": problem,

		"15:04:05 lode     listening  fingerprint\n               " + digest + "\n": newRecord(slog.LevelInfo, "listening",
			slog.String("tls_fingerprint", digest)),
	} {
		if got := shortLine(record, false); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	}
}

func TestColor(t *testing.T) {
	if got, want := shortLine(newRecord(slog.LevelError, "failed"), true), "\x1b[1;31merror: failed\x1b[0m"; !strings.Contains(got, want) {
		t.Errorf("%q lacks %q", got, want)
	}
}

func TestBarStaysBelowTheLines(t *testing.T) {
	var out strings.Builder
	s := &screen{out: &out}
	s.setBar("[#-]")
	s.setBar("[#-]")
	s.log(newRecord(slog.LevelInfo, "a line"))
	s.setBar("")
	if want := "[#-]\r    \r15:04:05 lode     a line\n[#-]\r    \r"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestJournalLinesHaveAPriorityAndNoTime(t *testing.T) {
	var out strings.Builder
	for _, level := range []slog.Level{slog.LevelError, slog.LevelWarn, LevelSummary, LevelRoutine, slog.LevelDebug} {
		journalFormat(&out)(newRecord(level, "text").Record)
	}
	if want := "<3>text\n<4>text\n<6>text\n<6>text\n<7>text\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

// A looking is an event that has nothing but a message and a look.
type looking struct {
	message string
	look    Look
}

func (e looking) Line() Line { return Line{Level: slog.LevelWarn, Message: e.message, Look: e.look} }

func TestTerminalDrawsByTheLookAndNeverByTheWords(t *testing.T) {
	var terminal strings.Builder
	file := capture(Options{}, func(log *Log) {
		screen := &screen{out: &terminal, colors: true}
		log.mu.Lock()
		log.writers = append(log.writers, &writer{queue: newQueue(), screen: screen})
		log.mu.Unlock()
		log.Warn("share accepted")
		Send(log.Logger, looking{"painted", Look{Color: Green}})
		Send(log.Logger, looking{"hidden", Look{Hidden: true}})
		Send(log.Logger, looking{"without a bar", Look{Progress: true}})
		log.SetBar("[#-]")
		Send(log.Logger, looking{"under a bar", Look{Progress: true}})
		log.mu.Lock()
		log.writers = log.writers[:1]
		log.mu.Unlock()
	})
	for text, want := range map[string]bool{
		"\x1b[33mwarn: share accepted": true, "\x1b[32mpainted": true, "without a bar": true, "hidden": false, "under a bar": false,
	} {
		if strings.Contains(terminal.String(), text) != want {
			t.Errorf("%q should be shown: %t; the terminal has %q", text, want, &terminal)
		}
	}
	if strings.Count(file, "\n") != 5 {
		t.Errorf("the file has\n%s", file)
	}
}
