// Package logs writes the log that an operator reads, as text or as JSON.
//
// Any text may be logged, whoever wrote it: it is escaped and cut here. Lines
// that repeat are folded, and logging never waits for the output.
package logs

import (
	"context"
	"io"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/lodeminer/lode/internal/status"
)

// Two more levels, both shown as information.
const (
	// LevelRoutine is for the lines of a healthy run, such as shares and rates.
	// They are not kept as events.
	LevelRoutine = slog.LevelInfo - 1
	// LevelSummary is for a last word, which the counts of folded lines precede.
	LevelSummary = slog.LevelInfo + 1
)

const (
	keptEvents = 100
	// closeWait is how long a blocked output can delay the end of the program.
	closeWait = 200 * time.Millisecond
)

// Options say what is logged and how. The zero value is the usual log.
type Options struct {
	JSON    bool
	NoColor bool
	Quiet   bool // leave out the routine lines
	Terse   bool // leave out all but warnings and errors
	Debug   bool
}

// A Log is a logger, the goroutine that writes its lines, and its last events.
type Log struct {
	*slog.Logger

	format func(slog.Record)
	queue  *queue
	stop   context.CancelFunc
	done   chan struct{}

	mu     sync.Mutex
	folder folder
	events []status.Event
}

// New starts a log on out. It must be closed.
func New(out io.Writer, options Options) *Log {
	ctx, stop := context.WithCancel(context.Background())
	l := &Log{queue: newQueue(), folder: newFolder(), stop: stop, done: make(chan struct{})}
	l.Logger = slog.New(&handler{log: l, level: options.level()})
	if options.JSON {
		l.format = jsonFormat(l.queue)
	} else {
		l.format = textFormat(l.queue, palette(!options.NoColor && showsColor(out)))
	}
	go l.run(ctx, out)
	return l
}

func (o Options) level() slog.Level {
	switch {
	case o.Debug:
		return slog.LevelDebug
	case o.Terse:
		return slog.LevelWarn
	case o.Quiet:
		return slog.LevelInfo
	}
	return LevelRoutine
}

func showsColor(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// Verbose returns a logger that shows debug lines whatever the options say.
// Those are never folded and seldom cut, which suits a protocol dump.
func (l *Log) Verbose() *slog.Logger {
	return slog.New(&handler{log: l, level: slog.LevelDebug})
}

// Events returns the last lines that were more than routine, oldest first.
func (l *Log) Events() []status.Event {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.events)
}

// Close writes the lines that are left, unless the output is blocked.
func (l *Log) Close() {
	l.stop()
	select {
	case <-l.done:
	case <-time.After(closeWait):
	}
}

func (l *Log) unfold() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, record := range l.folder.unfold() {
		l.show(record)
	}
}

func (l *Log) run(ctx context.Context, out io.Writer) {
	defer close(l.done)
	folds := time.NewTicker(foldPeriod)
	defer folds.Stop()
	for {
		select {
		case <-l.queue.filled:
			l.flush(out)
		case <-folds.C:
			l.unfold()
		case <-ctx.Done():
			l.unfold()
			l.flush(out)
			return
		}
	}
}

func (l *Log) flush(out io.Writer) {
	dropped := l.queue.drain(out)
	if dropped > 0 {
		l.Warn("log lines were dropped: the output was blocked", "count", dropped)
		l.queue.drain(out)
	}
}

// add takes a record whose text is safe.
func (l *Log) add(record slog.Record) {
	if record.Level == LevelSummary {
		l.unfold()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if record.Level <= slog.LevelDebug || l.folder.admit(record) {
		l.show(record)
	}
}

func (l *Log) show(record slog.Record) {
	if record.Level >= slog.LevelInfo {
		event := status.Event{Time: record.Time, Level: styleOf(record.Level).name, Text: sentence(record)}
		l.events = append(l.events[max(len(l.events)+1-keptEvents, 0):], event)
	}
	if l.queue.admit(record.Level) {
		l.format(record)
	}
}
