package statustest

import (
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lodeminer/lode/internal/status/logs"
)

// A Recorder keeps all that is logged through it. The zero value is ready, and it is
// safe for concurrent use.
type Recorder struct {
	mu      sync.Mutex
	records []Record
}

// A Record is one call to a recorder's logger.
type Record struct {
	Level   slog.Level
	Message string
	Attrs   map[string]any // by key, with those that the logger added
	Event   logs.Event     // nil for an ordinary message
}

// Logger returns a logger that writes to the recorder.
func (r *Recorder) Logger() *slog.Logger { return slog.New(recording{recorder: r}) }

// Records returns the records of a level or above, oldest first.
func (r *Recorder) Records(least slog.Level) []Record {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.records), func(record Record) bool { return record.Level < least })
}

// String returns a line for each record, for the message of a test that fails.
func (r *Recorder) String() string {
	var text strings.Builder
	for _, record := range r.Records(slog.LevelDebug) {
		fmt.Fprintln(&text, record.Level, record.Message, record.Attrs)
	}
	return text.String()
}

// Events returns the recorded events of type E, oldest first.
func Events[E logs.Event](r *Recorder) (events []E) {
	for _, record := range r.Records(slog.LevelDebug) {
		if event, ok := record.Event.(E); ok {
			events = append(events, event)
		}
	}
	return events
}

// Values returns the values of type V that were recorded under a key, oldest first.
func Values[V any](r *Recorder, key string) (values []V) {
	for _, record := range r.Records(slog.LevelDebug) {
		if value, ok := record.Attrs[key].(V); ok {
			values = append(values, value)
		}
	}
	return values
}

// Count returns how many of the recorded events of type E match.
func Count[E logs.Event](r *Recorder, matches func(E) bool) int {
	return len(slices.DeleteFunc(Events[E](r), func(event E) bool { return !matches(event) }))
}

// Want fails a test unless some recorded event of type E matches.
func Want[E logs.Event](t testing.TB, r *Recorder, matches func(E) bool) {
	t.Helper()
	if Count(r, matches) == 0 {
		t.Errorf("no %v matches among:\n%s", reflect.TypeFor[E](), r)
	}
}

// recording is a recorder's handler. It ignores groups.
type recording struct {
	recorder *Recorder
	attrs    []slog.Attr
}

func (recording) Enabled(context.Context, slog.Level) bool { return true }

func (h recording) WithGroup(string) slog.Handler { return h }

func (h recording) WithAttrs(attrs []slog.Attr) slog.Handler {
	return recording{h.recorder, slices.Concat(h.attrs, attrs)}
}

func (h recording) Handle(ctx context.Context, record slog.Record) error {
	attrs := map[string]any{}
	for _, attr := range slices.AppendSeq(slices.Clip(h.attrs), record.Attrs) {
		attrs[attr.Key] = attr.Value.Resolve().Any()
	}
	h.recorder.mu.Lock()
	defer h.recorder.mu.Unlock()
	h.recorder.records = append(h.recorder.records, Record{record.Level, record.Message, attrs, logs.EventOf(ctx)})
	return nil
}
