// Package logs writes the log that an operator reads, as text or as JSON.
//
// Any text may be logged, whoever wrote it: it is escaped and cut here. Lines
// that repeat are folded. Logging never waits for an output, and an output that
// fails is reported on the others.
package logs

import (
	"context"
	"io"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/lodeminer/lode/internal/status"
)

// Two more levels, both shown as information.
const (
	// LevelRoutine is for the lines of a healthy run, such as shares and rates.
	// They are not kept as events.
	LevelRoutine = slog.LevelInfo - 1
	// LevelSummary is for the figures at the end of a run. They are never folded,
	// and come after the counts of the lines that were.
	LevelSummary = slog.LevelInfo + 1
)

const keptEvents = 100

// How long an output can delay the end of the program.
const (
	closeWait     = 200 * time.Millisecond // if it is blocked
	slowCloseWait = time.Second            // if it still takes lines
)

// Options say what is logged and how. The zero value is the usual log.
type Options struct {
	JSON    bool
	NoColor bool
	Quiet   bool // leave out the routine lines
	Terse   bool // leave out all but warnings and errors
	Debug   bool

	// Problems has one for each output while that fails. It may be nil.
	Problems *status.Problems
	// Fallback, if it is set, is told of a failure that leaves no output working.
	Fallback io.Writer
}

// A Log is a logger, the goroutines that write its lines, and its last events.
type Log struct {
	*slog.Logger

	problems *status.Problems
	writers  []*writer
	fallback *writer // may be nil
	stop     context.CancelFunc

	mu     sync.Mutex
	folder folder
	events []status.Event
}

// New starts a log on some outputs. It must be closed.
func New(options Options, outputs ...Output) *Log {
	ctx, stop := context.WithCancel(context.Background())
	l := &Log{problems: options.Problems, folder: newFolder(), stop: stop}
	l.Logger = slog.New(&handler{log: l, level: options.level()})
	if options.Fallback != nil {
		l.fallback = startWriter(ctx, l, Output{Writer: options.Fallback}, options)
	}
	for _, output := range outputs {
		l.writers = append(l.writers, startWriter(ctx, l, output, options))
	}
	go l.unfoldPeriodically(ctx)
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

// Close writes the lines that are left, to the outputs that take them.
func (l *Log) Close() {
	l.unfold()
	l.stop()
	deadline := time.Now().Add(slowCloseWait)
	var waiting sync.WaitGroup
	for _, w := range append([]*writer{l.fallback}, l.writers...) {
		if w != nil {
			waiting.Go(func() { w.wait(deadline) })
		}
	}
	waiting.Wait()
}

func (l *Log) unfold() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, record := range l.folder.unfold() {
		l.show(record)
	}
}

func (l *Log) unfoldPeriodically(ctx context.Context) {
	ticker := time.NewTicker(foldPeriod)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			l.unfold()
		case <-ctx.Done():
			return
		}
	}
}

// add takes a record whose text is safe.
func (l *Log) add(record slog.Record, mayFold bool) {
	if record.Level == LevelSummary {
		l.unfold()
	}
	mayFold = mayFold && record.Level > slog.LevelDebug && record.Level != LevelSummary
	l.mu.Lock()
	defer l.mu.Unlock()
	if !mayFold || l.folder.admit(record) {
		l.show(record)
	}
}

func (l *Log) show(record slog.Record) {
	if record.Level >= slog.LevelInfo {
		event := status.Event{Time: record.Time, Level: styleOf(record.Level).name, Text: sentence(record)}
		l.events = append(l.events[max(len(l.events)+1-keptEvents, 0):], event)
	}
	for _, w := range l.writers {
		w.add(record)
	}
}

// reportFailure tells the other outputs that one has failed, or else the fallback.
func (l *Log) reportFailure(output string, cause error) {
	record := slog.NewRecord(time.Now(), slog.LevelWarn, "cannot write the log", 0)
	record.AddAttrs(slog.String("output", Escape(output)), slog.String("error", Escape(cause.Error())))
	l.add(record, true)
	working := slices.ContainsFunc(l.writers, func(w *writer) bool { return !w.failing.Load() })
	if !working && l.fallback != nil {
		l.fallback.add(record)
	}
}
